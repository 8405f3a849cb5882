from django.db import connection, models
from pgvector.django import VectorField

from matcher.ranking.embedding import Vectors

_HNSW_MAX_DIMENSIONS = 4000
_SEARCH_BREADTH = 130
"""With the index's settings below, this keeps recall above 99% at 100,000 messages."""


class Entry(models.Model):
    """What matching needs of one case.

    A change replaces the row, and ids are committed in order. So a process's index is current
    while the highest id is the one that it saw.
    """

    case = models.UUIDField(unique=True)
    profile = models.JSONField(null=True)
    """Null once the case is no longer published, which running processes must learn too."""
    source = models.CharField(max_length=80)
    """The signature version and the revision's hash that the profile was made from."""

    def __str__(self) -> str:
        return str(self.case)


class Space(models.Model):
    """The vectors of one model and one signature version. No others can be compared with them."""

    model = models.TextField()
    signature_version = models.PositiveIntegerField()
    dimensions = models.PositiveIntegerField()
    ready = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["model", "signature_version"], name="one_space_each")
        ]

    def __str__(self) -> str:
        return f"{self.model}, signature {self.signature_version}"

    def nearest(self, vector: Vectors, limit: int) -> list[tuple[str, float]]:
        """The cases of the closest vectors, each with its cosine similarity, closest first."""
        literal = "[" + ",".join(f"{value:.5f}" for value in vector.tolist()) + "]"
        with connection.cursor() as cursor:
            # One round trip; the two statements share a transaction, which scopes the setting.
            cursor.execute(
                f"""SELECT set_config('hnsw.ef_search', '{max(limit, _SEARCH_BREADTH)}', true);
                SELECT entry."case"::text, -near.distance FROM (
                    SELECT entry_id, {self._indexed} <#> %s::{self._type} AS distance
                    FROM search_vector WHERE space_id = {self.pk:d} ORDER BY 2 LIMIT {limit:d}
                ) near JOIN search_entry entry ON entry.id = near.entry_id ORDER BY 2 DESC""",
                [literal],
            )
            cursor.nextset()
            return list(cursor.fetchall())

    def build_index(self) -> None:
        """The column takes any dimension, so each space has a partial HNSW index of its own."""
        if self.dimensions > _HNSW_MAX_DIMENSIONS:
            return
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT indisvalid FROM pg_index WHERE indexrelid = to_regclass(%s)", [self._index]
            )
            if cursor.fetchone() == (True,):
                return
            self.drop_index()  # An interrupted build leaves an invalid one.
            cursor.execute("SET maintenance_work_mem = '256MB'")
            cursor.execute(
                f"""CREATE INDEX {_concurrently()} {self._index} ON search_vector
                USING hnsw (({self._indexed}) halfvec_ip_ops) WITH (m = 24, ef_construction = 200)
                WHERE space_id = {self.pk:d}"""
            )
            cursor.execute("RESET maintenance_work_mem; ANALYZE search_vector, search_entry")

    def drop_index(self) -> None:
        with connection.cursor() as cursor:
            cursor.execute(f"DROP INDEX {_concurrently()} IF EXISTS {self._index}")

    @property
    def _index(self) -> str:
        return f"search_vector_hnsw_{self.pk:d}"

    @property
    def _type(self) -> str:
        # Half precision halves the index, and allows twice the dimensions.
        return f"halfvec({self.dimensions:d})"

    @property
    def _indexed(self) -> str:
        return f"embedding::{self._type}"


class Vector(models.Model):
    space = models.ForeignKey(Space, models.CASCADE, related_name="vectors", db_index=False)
    entry = models.ForeignKey(Entry, models.CASCADE, related_name="vectors", db_index=False)
    message = models.CharField(max_length=32)
    """A hash of the signature that was embedded."""
    embedding = VectorField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["entry", "space", "message"], name="one_vector_each")
        ]

    def __str__(self) -> str:
        return self.message


def _concurrently() -> str:
    """Lets cases be published while an index is built, wherever PostgreSQL allows it."""
    if not connection.in_atomic_block:
        return "CONCURRENTLY"
    connection.check_constraints()  # Pending foreign key checks would forbid the statement.
    return ""
