"""Proofs that are lemmas applied to other proofs, and are written out with each shared part once."""

from collections import Counter
from graphlib import TopologicalSorter

from verify.coq.proof_file import ProofFile

_LONGEST_INLINE = 4_000  # which also keeps the nesting within what Coq's parser can take


class Inference:
    """The proof whose text is these words in a row. Each is Coq text, or another proof."""

    def __init__(self, *words: "str | Inference", needs: str | None = None) -> None:
        self.words = words
        self.needs = needs  # a module of the library that is slow to load, so is required only if this proof is used
        self.premises = [word for word in words if isinstance(word, Inference)]

    def stating(self, statement: str) -> "Inference":
        """The same proof, of a statement that is the same once definitions are unfolded."""
        return Inference(self, ":", statement)

    def script(self, proofs: ProofFile) -> str:
        """Tactics that prove its statement."""
        graph: dict[Inference, list[Inference]] = {}
        pending = [self]
        while pending:
            if (inference := pending.pop()) not in graph:
                graph[inference] = inference.premises
                pending += inference.premises
        uses = Counter(premise for premises in graph.values() for premise in premises)
        proofs.require(*(inference.needs for inference in graph if inference.needs))
        texts: dict[Inference, str] = {}
        lines: list[str] = []
        for inference in TopologicalSorter(graph).static_order():
            text = " ".join(word if isinstance(word, str) else texts[word] for word in inference.words)
            if len(inference.words) > 1:
                text = f"({text})"
            if len(text) > _LONGEST_INLINE or (uses[inference] > 1 and inference.premises):
                name = f"shown{len(lines)}"
                lines.append(f"pose proof {text} as {name}.")
                text = name
            texts[inference] = text
        return "\n".join([*lines, f"exact {texts[self]}."])
