"""The stats of a self-hosted server. Its figures are scripted, as `langgraph dev` has no pools."""

YELLOW, RED, PLAIN = "af8700", "ff0000", "default"


def metrics(active, pool_available, connections, waits):
    return {
        "workers": {"max": 10, "active": active, "available": 10 - active},
        "queue": {
            "n_pending": 4,
            "n_running": active,
            "pending_runs_wait_time_med_secs": waits[0],
            "pending_runs_wait_time_max_secs": waits[1],
        },
        "postgres": {
            "pool_max": 100,
            "pool_size": 95,
            "pool_available": pool_available,
            "requests_queued": 3,
        },
        "redis": {"max_connections": 200, "in_use_connections": connections, "idle_connections": 8},
    }


def test_usage_and_waits_turn_yellow_then_red_and_a_failure_marks_its_panels(
    serve_json, shark, snapshot
):
    answers = {
        "/info": {"version": "1.2.3", "langgraph_py_version": "1.3.0", "flags": {"crons": True}},
        "/metrics": metrics(active=6, pool_available=25, connections=180, waits=[30, 120]),
    }
    screen = shark("-c", serve_json(lambda path, _: answers[path]), size=(120, 24)).press("sa")
    screen.press("r").shows("not refreshing", "180 of 200", without=["Saturated"])
    colours = [
        screen.colour_of(it) for it in ["6 of 10", "70 of 100", "180 of", "30.0 s", "2.0 min"]
    ]
    assert colours == [PLAIN, YELLOW, RED, PLAIN, YELLOW]

    answers["/metrics"] = metrics(active=10, pool_available=26, connections=179, waits=[102, 126])
    screen.press("r").shows("Saturated: 4 runs pending", "179 of 200")
    snapshot(screen, "server-stats")
    colours = [screen.colour_of(it) for it in ["10 of 10", "69 of", "179 of", "1.7 min", "2.1 min"]]
    assert colours == [RED, PLAIN, YELLOW, YELLOW, RED]

    answers["/metrics"] = None
    screen.press("r").shows("1.2.3", without=["In use", "Saturated"])
    screen.until(lambda: screen.text.count("Unavailable") == 4)
