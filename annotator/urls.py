from importlib.util import find_spec

from django.db import DatabaseError, connection
from django.http import HttpRequest, JsonResponse
from django.urls import include, path
from django.views.decorators.http import require_safe


@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return JsonResponse({"status": "no database"}, status=503)
    return JsonResponse({"status": "ok"})


urlpatterns = [
    path("api/", include("annotator.api.urls")),
    path("healthz", healthz, name="healthz"),
]
if find_spec("annotator.web.urls"):
    urlpatterns.append(path("", include("annotator.web.urls")))
