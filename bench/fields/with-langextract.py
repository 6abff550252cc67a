"""LangExtract's side. It reads a receipt from each line of its input, and asks the parent process to call the model."""
import json
import sys

import langextract as lx
from langextract.core import base_model, types
from langextract.providers.schemas.openai import OpenAISchema

TASK, TRIES = sys.argv[1], int(sys.argv[2])

# LangExtract needs an example. This one is made up, and the other sides get none.
EXAMPLES = [
    lx.data.ExampleData(
        text="HARBOUR LANE BAKERY SDN BHD\n14/03/2019 10:02\nSUBTOTAL 11.98\nTOTAL 12.00\nCASH 20.00\nCHANGE 8.00",
        extractions=[
            lx.data.Extraction("company", "HARBOUR LANE BAKERY SDN BHD"),
            lx.data.Extraction("date", "14/03/2019"),
            lx.data.Extraction("total", "12.00"),
        ],
    )
]
SCHEMA = OpenAISchema.from_examples(EXAMPLES).schema_dict


def tell(message):
    print(json.dumps(message), flush=True)


class Parent(base_model.BaseLanguageModel):
    draw = 0

    def infer(self, batch_prompts, **kwargs):
        for prompt in batch_prompts:
            tell({"text": prompt, "schema": SCHEMA, "draw": self.draw})
            yield [types.ScoredOutput(score=1.0, output=json.loads(sys.stdin.readline()))]


def values_of(text):
    """Takes the first extraction of each class that LangExtract found in the text. It tries again if there is none."""
    model = Parent()
    for model.draw in range(TRIES):
        # Each receipt is one chunk, so that this side too sees it whole.
        found = lx.extract(
            text, TASK, EXAMPLES, model=model, fence_output=False, use_schema_constraints=False,
            max_char_buffer=len(text) + 1, show_progress=False,
        )
        grounded = [one for one in found.extractions or [] if one.char_interval]
        if grounded:
            return {one.extraction_class: one.extraction_text for one in reversed(grounded)}
    return {}


while line := sys.stdin.readline():
    tell({"values": values_of(json.loads(line))})
