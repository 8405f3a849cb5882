"""The list of TVM's errors, and each note's page."""

from collections import Counter
from collections.abc import Callable

from django.contrib.sitemaps import Sitemap
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from kb.accounts.limits import throttle
from kb.accounts.owners import owner
from kb.cases.presenting import absolute_url
from kb.notes.lookup import library, search_notes
from kb.notes.models import NoteVote
from kb.notes.related import cases_of, reports_of
from matcher.answer import BLAMES
from matcher.around.reading import guides
from matcher.neighbours.table import bounds, bounds_on
from matcher.notes.areas import AREAS, area_of
from matcher.notes.reading import Note
from matcher.releases import in_words, release_named
from matcher.source.messages.origin import without_tip

PAGE_SIZE = 30


@require_safe
def note_list(request: HttpRequest) -> HttpResponse:
    words = request.GET.get("q", "").strip()[:300]
    area, release = request.GET.get("area", ""), request.GET.get("release", "")[:40]
    found = search_notes(words, release=release)
    counts = Counter(area_of(note.path) for note in found)
    found = search_notes(words, area, release) if area else found
    page = Paginator(found, PAGE_SIZE).get_page(request.GET.get("page"))
    releases = (release_named(name) for name in reversed(library().index.releases))
    context = {
        "page": page,
        "rows": [(note, _messages(note)[:1]) for note in page] if words or area else None,
        "q": words,
        "area": area,
        "areas": [(key, title, counts[key]) for key, title in AREAS.items()],
        "release": release,
        "releases": dict.fromkeys(f"{each.major}.{each.minor}" for each in releases),
    }
    return render(request, "notes/list.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
def note_page(request: HttpRequest, address: str) -> HttpResponse:
    note = library().named(address)
    if note is None:
        raise Http404
    if request.method == "POST":
        return _vote(request, note.address, lambda vote: _page(request, note, vote))
    if note.address != address:
        return redirect(note.url)  # Not permanent: the place may get a note of its own.
    return _page(request, note)


@require_safe
def guide_list(request: HttpRequest) -> HttpResponse:
    return render(
        request, "notes/guides.html", {"guides": list(guides().values()), "bounds": bounds()}
    )


@require_http_methods(["GET", "HEAD", "POST"])
def guide_page(request: HttpRequest, slug: str) -> HttpResponse:
    guide = guides().get(slug)
    if guide is None:
        raise Http404

    def page(vote: NoteVote | None = None) -> HttpResponse:
        context = {"guide": guide, "bounds": bounds_on(guide.neighbour), "vote": vote}
        return render(request, "notes/guide.html", context)

    return _vote(request, guide.address, page) if request.method == "POST" else page()


def _vote(
    request: HttpRequest, address: str, page: Callable[[NoteVote], HttpResponse]
) -> HttpResponse:
    throttle(request, "write")
    helped = request.POST.get("vote") == "helped"
    vote, _ = NoteVote.objects.update_or_create(
        address=address, visitor=owner(request), defaults={"helped": helped}
    )
    if request.headers.get("HX-Request"):
        return render(request, "notes/_vote.html", {"vote": vote})
    return page(vote)


def _page(request: HttpRequest, note: Note, vote: NoteVote | None = None) -> HttpResponse:
    index, having = library().index, library().releases(note)
    read = [name for name in index.releases if name in having & library().releases_read(note)]
    context = {
        "note": note,
        "url": absolute_url(request, note.url),
        "blame": BLAMES[note.blame],
        "area": (area_of(note.path), AREAS[area_of(note.path)]),
        "releases": in_words(without_tip(having), list(index.releases)),
        "source": index.releases[read[0]].url(note.path) if read else "",
        "wordings": _messages(note),
        "others": [each for each in library().notes.in_file(note.path).values() if each != note],
        "cases": cases_of(note),
        "reports": reports_of(note),
        "vote": vote,
    }
    return render(request, "notes/note.html", context)


def _messages(note: Note) -> list[tuple[str, str]]:
    """Each wording with its releases, the newest first."""
    known = list(library().index.releases)
    having: dict[str, set[str]] = {}
    for site in library().sites(note):
        if site.printed:
            having.setdefault(site.printed, set()).update(site.releases)
    newest = sorted(having, key=lambda text: -max(map(known.index, having[text])))
    return [(text, in_words(having[text], known)) for text in newest]


class NoteSitemap(Sitemap):  # type: ignore[type-arg]
    def items(self) -> list[Note]:
        return list(library().notes)

    def location(self, item: Note) -> str:
        return item.url
