import io
from pathlib import Path

import pytest
from PIL import Image

from chatbot.files.attachments import from_bytes, gather
from chatbot.phrases import UsageProblem

SAMPLES = Path(__file__).parent / "samples"


def sample(name, *, sees=False):
    return from_bytes((SAMPLES / name).read_bytes(), name, sees=sees)


def text_of(attached):
    return attached.files[0].data.decode()


def said(attached):
    return " ".join(remark.en for remark in attached.remarks)


def attach(*names, sees=True, room=None, **more):
    return gather(names, sees=sees, room=room, **more)


def names_of(attached):
    return [file.name for file in attached.files]


def refused(call, *arguments, **more):
    with pytest.raises(UsageProblem) as raised:
        call(*arguments, **more)
    return str(raised.value)


def picture(kind="PNG", size=(8, 8), colour="red", **options):
    Image.new("RGB", size, colour).save(saved := io.BytesIO(), kind, **options)
    return saved.getvalue()
