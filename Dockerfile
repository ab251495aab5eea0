FROM python:3.11-slim AS build
WORKDIR /src
COPY pyproject.toml README.md LICENSE ./
COPY packages packages
# The versions come from this checkout's pyproject.toml files.
# hadolint ignore=DL3013
RUN python -m venv /opt/iris && /opt/iris/bin/pip install --no-cache-dir ".[postgres]"

FROM python:3.11-slim
RUN useradd --uid 10001 --no-create-home --home-dir /data iris \
    && install -d -o iris -g iris -m 700 /data
COPY --from=build /opt/iris /opt/iris
ENV PATH="/opt/iris/bin:$PATH" IRIS_HOME=/data IRIS_HOST=0.0.0.0 IRIS_DASHBOARD_HOST=0.0.0.0
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 3000 6920
HEALTHCHECK --interval=30s --timeout=5s --start-period=20s \
    CMD ["python", "-c", "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.environ.get('IRIS_DASHBOARD_PORT') or 6920)); c.request('GET', '/api/v1/health'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["iris"]
CMD ["serve", "--transport", "http", "--dashboard"]
