"""The mock: a flawless reader of the text that it is sent, and blind to all else."""

import json
import struct
import time
from dataclasses import dataclass

from agentctx.core.tokens import estimate
from agentctx.core.totals import Totals
from agentctx.models.protocol import Image, Prompt, Reply
from agentctx.rig.counterfactual.scoring import Evaluation, has_value, loosened
from agentctx.router import images


@dataclass(frozen=True)
class Reader:
    """A model that knows what to look for, and repeats it only where the prompt has it."""

    sought: Evaluation
    name: str = "mock"

    def complete(self, prompt: Prompt) -> Reply:
        began = time.monotonic()
        sent = "\n".join(message.text for message in prompt.messages)
        loose = loosened(sent)
        found = {
            "values": [each for each in self.sought.expected_exact if has_value(sent, each)],
            "rules": [each for each in self.sought.required_substrings if loosened(each) in loose],
        }
        text = json.dumps(found, ensure_ascii=False, indent=1)
        while estimate(text) > prompt.max_tokens:
            text = text[: len(text) * 9 // 10]
        context = sum(estimate(m.text) + sum(map(_tokens, m.images)) for m in prompt.messages)
        usage = Totals(1, context, output=estimate(text))
        return Reply(text, usage, self.name, time.monotonic() - began, simulated=True)


def _tokens(image: Image) -> int:
    width, height = struct.unpack(">II", image.data[16:24])  # From the header of a PNG.
    return images.tokens(width, height, "anthropic")
