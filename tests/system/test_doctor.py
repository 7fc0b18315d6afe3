import pytest

pytestmark = pytest.mark.slow


def test_doctor_mends_a_service_under_a_real_systemd(play):
    assert play("doctoring.py", wrapper=["--systemd"]).split() == ["realigned", "repointed"]
