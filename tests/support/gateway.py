"""A `cenote gateway` of the test's own."""

import json
import re
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import boto3

from support import BUILD
from support.minio import ACCESS_KEY, BUCKET, SECRET_KEY
from support.object_stores import Endpoint

ROOT_KEYS = {"CENOTE_ACCESS_KEY": ACCESS_KEY, "CENOTE_SECRET_KEY": SECRET_KEY}


def wait_until(condition: Callable[[], Any], seconds: float = 60) -> Any:
    """The condition's first true result."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.005)
    return result


class Gateway:
    """Serves `folder`/data, which holds the bucket BUCKET. Use it in a `with`.

    `s3` and `oss` are its endpoints under the root keys. `wrapper` goes before the command line.
    """

    def __init__(
        self, folder: Path, *flags: object, keys: dict[str, str] = ROOT_KEYS, wrapper: Sequence[object] = ()
    ) -> None:
        self.directory = folder / "data"
        self.bucket = self.directory / BUCKET
        self.state = self.directory / ".cenote" / "gateway"
        self.bucket.mkdir(parents=True, exist_ok=True)
        self.log_file = folder / "gateway.log"
        command = [*wrapper, BUILD / "cenote", "gateway", self.directory, "--listen", "127.0.0.1:0", *flags]
        with self.log_file.open("w") as log:
            self.process = subprocess.Popen(
                [str(part) for part in command], env={"HOME": str(folder), **keys}, stderr=log
            )
        self.port = int(wait_until(self.announcement)[1])
        self.s3, self.oss = Endpoint(self.port), Endpoint(self.port, "oss")

    def announcement(self) -> re.Match[str] | None:
        assert self.process.poll() is None, self.log
        return re.search(r" at https?://127.0.0.1:(\d+)\n", self.log)

    @property
    def log(self) -> str:
        return self.log_file.read_text()

    def mint(self, prefix: str, writable: bool = True, seconds: int = 3600, scheme: str = "s3") -> Endpoint:
        """An endpoint under temporary credentials for one folder of BUCKET."""
        actions = ["s3:GetObject", *(["s3:PutObject", "s3:DeleteObject"] if writable else [])]
        statement = {"Effect": "Allow", "Action": actions, "Resource": f"arn:aws:s3:::{BUCKET}/{prefix}/*"}
        keys = self.assume_role(Policy=json.dumps({"Statement": [statement]}), DurationSeconds=seconds)
        names = {"access_key": "AccessKeyId", "secret_key": "SecretAccessKey", "token": "SessionToken"}
        return replace(self.s3, scheme=scheme, **{field: keys[name] for field, name in names.items()})

    def assume_role(self, caller: Endpoint | None = None, **fields: object) -> Any:
        # boto3 itself would refuse a lifetime under 15 minutes.
        sts = (caller or self.s3).client("sts", config=boto3.session.Config(parameter_validation=False))
        return sts.assume_role(RoleArn="arn:aws:iam::0:role/any", RoleSessionName="test", **fields)["Credentials"]

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def __enter__(self) -> "Gateway":
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if failure:
            self.kill()
        elif self.process.returncode is None:
            self.process.terminate()
            assert self.process.wait(60) == 0, self.log
