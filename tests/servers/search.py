"""A stand-in for Wikipedia's search and Tavily, with the real ones' traps and a few made-up pages."""

from urllib.parse import quote

from tests.servers.loopback import LoopbackServer, Reply

DISAMBIGUATION = "may refer to:"

# Title and opening, best first.
ARTICLES = {
    "en": {
        "Tokyo": "Tokyo is the capital of Japan and its largest city.",
        "Tokyo Tower": "Tokyo Tower is a 333-metre tower in Minato, finished in 1958.",
        "Tokyo Station": "Tokyo Station is a railway terminus in Chiyoda.",
        "Tokyo Bay": "Tokyo Bay lies to the south of the Kanto plain.",
        "Mercury": f"Mercury {DISAMBIGUATION}",
        "Mercury (planet)": "Mercury is the planet nearest to the Sun.",
        "Mercury (element)": "Mercury is a metal that is liquid at room temperature.",
    },
    "ja": {
        "東京": "東京は、日本の首都である。",
        "東京タワー": "東京タワーは、港区にある高さ333メートルの電波塔である。",
        "富士山": "富士山は、標高3776メートルの日本で最も高い山である。",
    },
}


class SearchServer(LoopbackServer):
    def __init__(self):
        super().__init__()
        self.key = "tvly-loopback-key"
        self.articles = {lang: dict(articles) for lang, articles in ARTICLES.items()}
        self.web_results = None  # A list to give for every web search, in place of the made-up ones.

    @property
    def env(self):
        return {
            "WIKIPEDIA_API_URL": f"{self.url}/{{lang}}/w/api.php",
            "TAVILY_API_URL": self.url,
            "TAVILY_API_KEY": self.key,
        }

    def fail(self, status=500, reason="Internal Server Error", times=3, retry_after=None):
        """Refuse the next requests. Three outlast the client's retries."""
        headers = None if retry_after is None else {"Retry-After": str(retry_after)}
        self.answer_next(Reply({"detail": {"error": reason}}, status, headers), times)

    def handle(self, request):
        if request.path.endswith("/w/api.php"):
            return self._wikipedia(request, lang=request.path.split("/")[1])
        if (request.method, request.path) == ("POST", "/search"):
            return self._tavily(request)
        return Reply("Not Found", 404)

    def _wikipedia(self, request, lang):
        query = request.query
        if "(" not in request.headers.get("User-Agent", ""):
            return Reply("Please set a user-agent and respect our robot policy.", 403)
        if len(query["gsrsearch"]) > 300:
            return Reply({"error": {"code": "request_too_long", "info": "Search request is too long."}})
        words = query["gsrsearch"].lower().split()
        titles = [title for title in self.articles[lang] if all(word in title.lower() for word in words)]
        pages = []
        for index, title in enumerate(titles[: int(query.get("gsrlimit", 10))], 1):
            page = {"pageid": 1000 + index, "ns": 0, "title": title, "index": index}
            if "exintro" in query or index == 1:
                page["extract"] = self.articles[lang][title]
            if query.get("inprop") == "url":
                page["fullurl"] = f"https://{lang}.wikipedia.org/wiki/{quote(title.replace(' ', '_'), '()')}"
            if self.articles[lang][title].endswith(DISAMBIGUATION):
                page["pageprops"] = {"disambiguation": ""}
            pages.insert(0, page)  # The array's order is not the rank.
        return Reply({"batchcomplete": True, **({"query": {"pages": pages}} if pages else {})})

    def _tavily(self, request):
        if request.headers.get("Authorization") != f"Bearer {self.key}":
            return Reply({"detail": {"error": "Unauthorized: missing or invalid API key."}}, 401)
        query = request.json["query"]
        if len(query) > 400:
            return Reply({"detail": {"error": "Query is too long. Max query length is 400 characters."}}, 400)
        made_up = [
            {
                "title": f"Report {n} on {query}",
                "url": f"https://news.example/{n}",
                "content": f"Finding {n} about {query}.",
                "score": 1 / n,
                "raw_content": None,
            }
            for n in (1, 2)
        ]
        results = made_up if self.web_results is None else self.web_results
        return Reply({"query": query, "answer": None, "images": [], "results": results})
