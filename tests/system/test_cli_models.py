import json

import pytest

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("name", ["cli/haiku", "codex-cli/default"])
def test_a_real_cli_is_a_bare_model_that_leaves_nothing_behind(play, agents, name):
    result = json.loads(play("cli_as_model.py", name))
    request = result["request"]
    sent = json.dumps(request)
    assert (result["text"], result["counted"]) == ("Done.", result["billed"])
    assert result["spent"] > 0
    assert all(sent.count(part) == 1 for part in ("Be terse.", "What is a hinge?", "image/png"))
    assert "PRIVATE" not in sent
    assert not any(each.get("tools") for each in (request, *request.get("input", ())))
    assert result["left"] == []
    assert result["cut"] == [False, name == "cli/haiku"]
