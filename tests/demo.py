"""What scripts/demo runs."""

import os
import signal
import subprocess
import sys
from tempfile import TemporaryDirectory

from tests.servers.open_meteo import OpenMeteoServer

BANNER = """\
DEMO: every forecast here is made-up sample data, and nothing is kept afterwards.
デモ: 天気はすべて架空のサンプルデータです。会話は保存されません。
Try "明日の天気は？" or "What's the weather tomorrow?", then give a time such as "15時" or "3 pm".
"""

if __name__ == "__main__":
    print(BANNER, file=sys.stderr, flush=True)
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the chatbot's to handle.
    with TemporaryDirectory() as home, OpenMeteoServer() as weather:
        own = {
            "CHATBOT_HOME": home,
            "CHATBOT_DB": "",
            "CHATBOT_MODEL": "builtin",
            "CHATBOT_LOCATION": "Tokyo",
        }
        env = os.environ | own | {"CHATBOT_NOW": "", "OPEN_METEO_API_KEY": ""} | weather.env
        sys.exit(subprocess.call([sys.executable, "-m", "chatbot", *sys.argv[1:]], env=env))
