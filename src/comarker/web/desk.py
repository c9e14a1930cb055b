from comarker.web.state import AppState as Desk  # noqa: F401
