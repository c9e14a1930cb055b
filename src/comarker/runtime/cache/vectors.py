from comarker.runtime.cache import Cache
from comarker.text.encoder import STORED_TYPE  # noqa: F401

forget_vectors = Cache().forget
