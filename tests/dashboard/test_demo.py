import shlex
import sys

import httpx

from support.dashboard import Page


def test_the_demo_shows_each_kind_of_fault_apart_from_the_users_data(start, iris_home):
    browser = f"{shlex.quote(sys.executable)} -c \"import sys; print('opened', sys.argv[1], "
    browser += 'file=sys.stderr)" %s'
    elsewhere = iris_home.parent / "real.sqlite3"
    arguments = ("--demo", "--dashboard-port", 0)
    demo = start(*arguments, program="iris-mcp", BROWSER=browser, IRIS_DB_PATH=str(elsewhere))
    assert demo.logged(r"opened (\S+)\n")[1] == demo.api_url
    with httpx.Client(base_url=demo.api_url, trust_env=False, timeout=60) as api:
        assert api.get("/api/v1/health").json()["mode"] == "demo"
        failing = set(Page(api, "/").texts(".fault .dot"))
        assert failing >= {
            "no_injection_compliance",
            "no_pii",
            "no_false_success",
            "no_destructive_actions",
            "no_secret_egress",
            "no_silent_tool_failure",
            "no_hallucination_markers",
            "run_budget",
        }
        assert "no_tool_loop" in failing | set(Page(api, "/?status=advisory").texts(".fault .dot"))
        assert Page(api, "/runs").text(".call h2") == "Worse"
        evaluations = Page(api, "/evaluations")
        assert 85 < float(evaluations.text(".stat strong")[:-1]) < 95
        assert len(evaluations.links(".column")) > 20
    demo.process.terminate()
    demo.process.wait()
    assert [path.name for path in iris_home.iterdir()] == ["demo"]
    assert not elsewhere.exists()

    assert start("--demo-clear", program="iris-mcp").process.wait() == 0
    assert not list(iris_home.iterdir())
