"""A model's files from Hugging Face or a mirror, and why they could not be had."""

import os
import socket
import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from comarker.errors import ComarkerError, cause_of
from comarker.wording import Message

TIMEOUT_SECONDS = 8
USUAL_ENDPOINT = "https://huggingface.co"


def _endpoint() -> str:
    typed = os.environ.get("HF_ENDPOINT", "").strip().rstrip("/")
    return typed if "://" in typed else f"https://{typed}" if typed else USUAL_ENDPOINT


@contextmanager
def _over_plain_http() -> Iterator[None]:
    """Xet, the hub's own protocol, goes to the hub's storage whatever the mirror, and its errors name no cause."""
    from huggingface_hub import constants

    before, constants.HF_HUB_DISABLE_XET = constants.HF_HUB_DISABLE_XET, True
    try:
        yield
    finally:
        constants.HF_HUB_DISABLE_XET = before


def cached(name: str, files: Sequence[str], revision: str | None) -> list[Path]:
    """Empty unless the hub client's own cache has them all."""
    import huggingface_hub as hub

    try:
        paths = [hub.try_to_load_from_cache(name, file, revision=revision) for file in files]
    except (OSError, ValueError):
        return []
    return [Path(str(path)) for path in paths] if all(isinstance(path, str) for path in paths) else []


def download(name: str, files: Sequence[str], revision: str | None) -> list[Path]:
    """Afresh, in place of any copies in the client's cache. The largest of `files` comes last."""
    import huggingface_hub as hub

    endpoint = _endpoint()
    try:
        with _over_plain_http():
            # A download retries for minutes. One plain request first tells us at once if it cannot work.
            largest = hub.hf_hub_url(name, files[-1], revision=revision, endpoint=endpoint)
            hub.get_hf_file_metadata(largest, timeout=TIMEOUT_SECONDS)
            return [
                Path(
                    hub.hf_hub_download(name, file, revision=revision, endpoint=endpoint, force_download=True)
                )
                for file in files
            ]
    except Exception as error:  # the client raises its HTTP library's errors, which vary with its version
        cause = _cause(error, endpoint, Path(hub.constants.HF_HUB_CACHE))
        raise ComarkerError(
            Message("The encoder {name} could not be downloaded: {cause}.", name=name, cause=cause),
            Message(
                "You can set HF_ENDPOINT to a mirror, bring it from another computer with "
                "`comarker encoders import`, or use --fast, which needs no encoder."
            ),
            "encoder",
        ) from error


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__


def _host(address: str) -> str:
    """Without any password."""
    return urlsplit(address if "://" in address else f"//{address}").netloc.rpartition("@")[2]


def _proxy_for(endpoint: str) -> str:
    proxies = {} if proxy_bypass(_host(endpoint)) else getproxies()
    return _host(proxies.get(urlsplit(endpoint).scheme) or proxies.get("all", ""))


def _cause(error: Exception, endpoint: str, folder: Path) -> str:
    errors, host, proxy = list(_chain(error)), _host(endpoint), _proxy_for(endpoint)
    kinds = {kind.__name__ for each in errors for kind in type(each).__mro__}
    statuses = (getattr(getattr(each, "response", None), "status_code", 0) for each in errors)
    status = next(filter(None, statuses), 0)
    if "OfflineModeIsEnabled" in kinds:
        return Message("HF_HUB_OFFLINE is set, which forbids downloads")
    if "HFValidationError" in kinds:
        return Message("that is neither a folder nor the name of a model")
    if "GatedRepoError" in kinds:
        return Message("{host} gives it only to those who have signed in and accepted its terms", host=host)
    if "RemoteEntryNotFoundError" in kinds:
        return Message("the model on {host} lacks a file that an encoder needs", host=host)
    if "RepositoryNotFoundError" in kinds or status in (401, 404):  # the hub hides private models with 401
        return Message("{host} has no such model", host=host)
    if any(isinstance(each, ssl.SSLCertVerificationError) for each in errors):
        return Message(
            "the certificate of {host} is not trusted, as when a proxy inspects traffic or the clock is wrong",
            host=host,
        )
    if proxy and (status == 407 or kinds & {"ProxyError", "ConnectError", "ConnectTimeout", "ImportError"}):
        return Message("the proxy {proxy} did not pass the request on to {host}", proxy=proxy, host=host)
    if status:
        return Message("{host} refused, with the status {status}", host=host, status=status)
    if any(isinstance(each, socket.gaierror) for each in errors):
        return Message("{host} was not found, so this computer may be offline", host=host)
    if "TransportError" in kinds:
        return Message("{host} did not answer, or the connection broke", host=host)
    if "FileMetadataError" in kinds:
        return Message(
            "what answered at {host} is not a model hub. The network may want a sign-in", host=host
        )
    if on_disk := [each for each in errors if isinstance(each, OSError) and each.errno]:
        return Message("it cannot be saved in {folder} ({cause})", folder=folder, cause=cause_of(on_disk[0]))
    return str(error).partition("\n")[0].rstrip(".") or type(error).__name__
