from django.http import HttpRequest, HttpResponse
from django.shortcuts import render


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    advice = "The form was too old, or cookies are off. Go back, reload the page, and try again."
    return render(request, "403.html", {"exception": advice}, status=403)
