import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_a_wheel_installed_outside_the_checkout_does_the_main_job(tmp_path):
    def run(*argv, **options):
        return subprocess.run(argv, check=True, capture_output=True, text=True, **options).stdout

    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
    [wheel] = tmp_path.glob("*.whl")
    venv.create(tmp_path / "venv")
    python = tmp_path / "venv/bin/python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", wheel)
    # The dependencies are borrowed. A path added this way does not bring the editable checkout with it.
    [site] = (tmp_path / "venv/lib").glob("*/site-packages")
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    probe = "from chatbot import settings as s; print(s.__file__, s.load_settings().home)"
    module, home = run(python, "-c", probe, cwd=tmp_path, env={"HOME": str(tmp_path)}).split(maxsplit=1)
    assert Path(module).is_relative_to(site)
    assert Path(home).is_relative_to(tmp_path)

    env = {"PATH": os.environ["PATH"], "TEST_CHATBOT_COMMAND": str(python.with_name("chatbot"))}
    tests = Path(__file__).with_name("test_first_chat.py")
    assert "4 passed" in run(sys.executable, "-m", "pytest", tests, "--basetemp", tmp_path / "t", env=env)
