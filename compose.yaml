# On SQLite:      IRIS_API_KEY=... docker compose up
# On PostgreSQL:  IRIS_API_KEY=... POSTGRES_PASSWORD=... docker compose --profile postgres up
services:
  iris:
    build: .
    restart: unless-stopped
    stop_grace_period: 35s
    ports:
      - "${IRIS_PUBLISH_ON:-127.0.0.1}:3000:3000"
      - "${IRIS_PUBLISH_ON:-127.0.0.1}:6920:6920"
    environment:
      IRIS_API_KEY: ${IRIS_API_KEY:?Set it to a long random value}
      IRIS_ALLOWED_HOSTS: iris,${IRIS_ALLOWED_HOSTS:-}
      IRIS_DATABASE_URL: ${POSTGRES_PASSWORD:+postgresql://iris@postgres/iris}
      PGPASSWORD: ${POSTGRES_PASSWORD:-}
    volumes:
      - iris-data:/data
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    depends_on:
      postgres:
        condition: service_healthy
        required: false

  postgres:
    image: postgres:17
    profiles: [postgres]
    restart: unless-stopped
    environment:
      POSTGRES_USER: iris
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
    volumes:
      - postgres-data:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, iris]
      interval: 2s
      retries: 30

volumes:
  iris-data:
  postgres-data:
