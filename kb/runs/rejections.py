"""The exceptions that refuse a run."""


class Rejected(ValueError):
    """A run is refused. The message can be shown to the user, with the HTTP ``status``."""

    def __init__(self, reason: str, status: int = 422) -> None:
        super().__init__(reason)
        self.status = status

    @property
    def headers(self) -> dict[str, str]:
        return {"Retry-After": "15"} if self.status == 429 else {}


class HoldsSecret(Rejected):
    def __init__(self, warnings: list[str]) -> None:
        advice = "Nothing was kept. Take it out, or set refuse_secrets to false."
        super().__init__(" ".join([*warnings, advice]))
        self.warnings = warnings
