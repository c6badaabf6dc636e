from pydantic import Field

from mtsteps.settings import Auto, AutoInt, Settings


class SubwordSettings(Settings):
    vocabulary_size: AutoInt = Field(
        "auto", description="Subwords, shared by both languages; a small corpus may yield fewer."
    )


class WordSettings(Settings):
    split_compounds: bool | Auto = Field(
        "auto", description="Split the source's rare compounds; `auto` goes by its language."
    )
    segment: bool = Field(
        True, description="In scripts without spaces, learn words; else use single characters."
    )
    back_off_inflections: bool = Field(
        True, description="Translate an unseen word as a known one with another ending."
    )
