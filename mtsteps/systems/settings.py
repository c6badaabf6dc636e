from pydantic import Field

from mtsteps.settings import Settings


class RerankSettings(Settings):
    beam: int = Field(
        100, ge=1, le=1000, description="Translations from each system; a fifth from a neural one."
    )
