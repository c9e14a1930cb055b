from comarker.web.pages import ForItem as Visiting  # noqa: F401
from comarker.web.pages import ItemRequest as Visit  # noqa: F401
from comarker.web.pages import TheApp as TheDesk  # noqa: F401
from comarker.web.pages import attachment  # noqa: F401
from comarker.web.pages import explained as for_the_app  # noqa: F401
