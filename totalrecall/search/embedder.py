"""The embedding model. Only `fetch` uses the network, and nothing here ever makes up a vector."""

import importlib.util
import logging
import os
import threading
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from totalrecall.errors import RecallError
from totalrecall.language.text import one_line
from totalrecall.language.words import is_mostly_latin
from totalrecall.memory.redaction import redact
from totalrecall.settings import DEFAULT_MODEL

if TYPE_CHECKING:
    from fastembed import TextEmbedding

# Time and memory grow faster than length.
_LONGEST_INPUT = 1200  # characters
_MOST_TOKENS = 256

log = logging.getLogger(__name__)


class ModelUnavailable(RecallError):
    pass


def _describe(name: str) -> Any:
    """Return fastembed's description of a model. Importing fastembed takes about a second."""
    # Read at import; left unset, onnxruntime and the hub client both report usage.
    os.environ["ORT_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ["HF_HUB_DISABLE_IMPLICIT_TOKEN"] = "1"
    os.environ.setdefault("HF_HUB_DISABLE_XET", "1")  # that downloader has its own ideas of proxies and authorities
    try:
        from fastembed import TextEmbedding
        from fastembed.common.model_description import DenseModelDescription, ModelSource, PoolingType
        from loguru import logger
    except ImportError as error:
        if importlib.util.find_spec("fastembed"):
            raise ModelUnavailable(
                f"The model runtime failed to load ({error}). Install Total Recall again."
            ) from error
        raise ModelUnavailable(
            "The model runtime is not available for this Python. Install again with an older Python."
        ) from error
    logger.disable("fastembed")  # its failures reach the user as ModelUnavailable

    def known() -> dict[str, dict[str, Any]]:
        return {model["model"].lower(): model for model in TextEmbedding.list_supported_models()}

    if DEFAULT_MODEL.lower() not in known():
        source, file = ModelSource(hf=DEFAULT_MODEL), "onnx/model_quantized.onnx"
        TextEmbedding.add_custom_model(DEFAULT_MODEL, PoolingType.MEAN, True, source, dim=384, model_file=file)
    if (found := known().get(name.lower())) is None:
        raise ModelUnavailable(
            f"fastembed has no model called {name!r}. Run `totalrecall config set embeddings.model {DEFAULT_MODEL}`."
        )
    found["sources"] = ModelSource(**found["sources"])
    return DenseModelDescription(**found)


def _prepare_downloads() -> None:
    import httpx2
    from huggingface_hub import constants, set_client_factory
    from huggingface_hub.utils._http import hf_request_event_hook

    from totalrecall.network import NetworkMisconfigured, client_options

    try:
        options = client_options(constants.ENDPOINT)
    except NetworkMisconfigured as error:
        raise ModelUnavailable(f"The model could not be downloaded. {error}") from error
    hooks = {"request": [hf_request_event_hook]}  # this is what honours HF_HUB_OFFLINE
    set_client_factory(lambda: httpx2.Client(event_hooks=hooks, follow_redirects=True, timeout=None, **options))


def _cause_of(error: BaseException) -> str:
    """Return the first cause of a failure, in a few words."""
    while not hasattr(error, "response") and error.__cause__:
        error = error.__cause__
    status = getattr(getattr(error, "response", None), "status_code", None)
    return f"it answered {status}" if status else one_line(redact(str(error)), 150).rstrip(".") or type(error).__name__


class Embedder:
    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        self.dimensions = 0
        self.problem: str | None = None
        self._folder = folder
        self._model: TextEmbedding | None = None
        self._loading = threading.Lock()

    @property
    def is_loaded(self) -> bool:
        return self._model is not None

    def can_read(self, text: str) -> bool:
        """Return whether a text's vector would mean anything. To an English model, all of another script is alike."""
        is_english = self.name == DEFAULT_MODEL or "-en" in self.name.lower()
        return not is_english or is_mostly_latin(text)

    def may_be_on_disk(self) -> bool:
        """Return whether the model's folder exists, which saves importing the runtime for nothing."""
        return any(self._folder.glob("models--*/snapshots/*/tokenizer.json"))

    def fetch(self) -> None:
        """Download the model unless it is here, whole."""
        with self._loading:
            description = _describe(self.name)
            _prepare_downloads()
            from fastembed import TextEmbedding
            from huggingface_hub.utils.tqdm import tqdm

            from totalrecall.network import advice_on

            hidden = partial(tqdm, disable=True)  # the hub client leaves its bars open, over what is printed next
            try:
                self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                # Only an `optional` download says why it failed. The models are public, and a stale token is refused.
                TextEmbedding.download_model(
                    description, str(self._folder), optional=True, tqdm_class=hidden, token=False
                )
            except Exception as error:
                failure = f"The model {self.name} could not be downloaded from huggingface.co ({_cause_of(error)})."
                raise ModelUnavailable(failure + advice_on(error)) from error

    def load(self, *, download: bool = False) -> bool:
        """Load the model. Return False, with `problem` set, when there is no usable one."""
        try:
            if download and not self.is_loaded:
                try:
                    self.fetch()
                except ModelUnavailable:
                    if not self.may_be_on_disk():  # or else what is wrong with that copy says more
                        raise
            with self._loading:
                self._model = self._model or self._open()
            self.problem = None
        except ModelUnavailable as error:
            self.problem = str(error)
        return self.is_loaded

    def embed(self, text: str, *, is_query: bool = False) -> bytes:
        """Return a unit vector of float32 values."""
        if self._model is None:
            raise ModelUnavailable("The embedding model is not loaded.")
        # One at a time: a quantised model's vectors depend on what else is in the batch.
        encode = self._model.query_embed if is_query else self._model.passage_embed
        (vector,) = encode([text[:_LONGEST_INPUT]])
        return bytes((vector / (vector @ vector) ** 0.5).astype("<f4").tobytes())

    def _open(self) -> "TextEmbedding":
        if not self.may_be_on_disk() and importlib.util.find_spec("fastembed"):
            raise ModelUnavailable(
                f"The model {self.name} has not been downloaded. Run `totalrecall setup` when online."
            )
        self.dimensions = _describe(self.name).dim
        from fastembed import TextEmbedding

        try:
            # The runtime's arena stays on: it keeps some 20 MB, but without it the heap grows by three times that.
            model = TextEmbedding(self.name, str(self._folder), threads=1, local_files_only=True)
        except Exception as error:
            raise ModelUnavailable(
                f"The model {self.name} in {self._folder} is missing or damaged ({type(error).__name__}). "
                "Delete that folder and run `totalrecall setup`."
            ) from error
        cast(Any, model.model).tokenizer.enable_truncation(_MOST_TOKENS)
        log.info("Loaded the model %s", self.name)
        return model
