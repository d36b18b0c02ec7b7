"""Answers a question with a published Llama-style model, in bfloat16.

    pip install transformers
    hf download HuggingFaceTB/SmolLM2-135M-Instruct --exclude 'onnx/*' --local-dir smol
    python -m tensorglass llama.py smol "Why is the sky blue?"

It is an ordinary PyTorch script, so `python llama.py` runs it on PyTorch.
"""

import argparse
import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import tensorglass as torch
    import tensorglass.nn.functional as F
    from tensorglass import Tensor
else:
    import torch
    import torch.nn.functional as F
    from torch import Tensor


def rotate(x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    """Rotary embedding: turns features i and i + half of each head by an angle for the position."""
    turned: Tensor = torch.addcmul(x * cos, x.roll(x.size(-1) // 2, -1), sin)
    return turned


class Block:
    """Attention and a gated MLP, with a cache of the keys and values of earlier tokens."""

    def __init__(self, config: dict[str, Any], weights: dict[str, Tensor], number: int) -> None:
        def take(*names: str) -> Any:
            return torch.cat([weights.pop(f"model.layers.{number}.{n}.weight") for n in names])

        # Products of the same input are stacked, so that each pass over memory is one call.
        self.qkv = take("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj")
        self.gate_and_up = take("mlp.gate_proj", "mlp.up_proj")
        self.out, self.down = take("self_attn.o_proj"), take("mlp.down_proj")
        self.norms = take("input_layernorm"), take("post_attention_layernorm")
        self.heads, self.key_heads = config["num_attention_heads"], config["num_key_value_heads"]
        self.features = self.out.size(1) // self.heads
        self.eps = config["rms_norm_eps"]

    def __call__(self, x: Tensor, cos: Tensor, sin: Tensor, cache: Tensor) -> Tensor:
        """`cache` is [2, 1, heads, tokens, features], and its last rows are for those of `x`."""
        count, width = x.shape
        qkv = F.linear(F.rms_norm(x, (width,), self.norms[0], self.eps), self.qkv)
        heads = qkv.view(1, count, -1, self.features).transpose(1, 2)
        turned = rotate(heads[:, : -self.key_heads], cos, sin)
        keys, values = cache
        keys[:, :, -count:] = turned[:, self.heads :]
        values[:, :, -count:] = heads[:, -self.key_heads :]
        mixed = F.scaled_dot_product_attention(
            turned[:, : self.heads], keys, values, is_causal=count > 1, enable_gqa=True
        )
        x = torch.addmm(x, mixed.transpose(1, 2).reshape(count, -1), self.out.T)
        normed = F.rms_norm(x, (width,), self.norms[1], self.eps)
        gate, up = F.linear(normed, self.gate_and_up).chunk(2, -1)
        result: Tensor = torch.addmm(x, F.silu(gate) * up, self.down.T)
        return result


class Llama:
    """The decoder of a `config.json` and its weights, which it takes out of their dictionary."""

    def __init__(self, config: dict[str, Any], weights: dict[str, Tensor]) -> None:
        if config["model_type"] != "llama" or config.get("rope_scaling"):
            raise ValueError("this runs only models of the type llama, with no rope_scaling")
        self.config = config
        self.blocks = [Block(config, weights, n) for n in range(config["num_hidden_layers"])]
        self.words = weights.pop("model.embed_tokens.weight")
        self.norm = weights.pop("model.norm.weight")
        self.head = weights.pop("lm_head.weight", self.words)
        if weights:
            raise ValueError(f"this has no use for the weight {next(iter(weights))}")

    @torch.inference_mode()
    def generate(self, prompt: list[int], count: int) -> Iterator[int]:
        """The likeliest token after the prompt, and then after each token in turn."""
        first, length = self.blocks[0], len(prompt) + count
        steps = torch.arange(0, first.features, 2) / first.features
        angles = torch.arange(length)[:, None] * self.config["rope_theta"] ** -steps
        cos = angles.cos().repeat(1, 2).to(self.words.dtype)
        sin = torch.cat((-angles.sin(), angles.sin()), 1).to(self.words.dtype)
        caches = self.words.new_empty(
            len(self.blocks), 2, 1, first.key_heads, length, first.features
        )

        tokens, end = prompt, 0
        for _ in range(count):
            start, end = end, end + len(tokens)
            x, turns = self.words[torch.tensor(tokens)], (cos[start:end], sin[start:end])
            for block, cache in zip(self.blocks, caches[..., :end, :], strict=True):
                x = block(x, *turns, cache)
            x = F.rms_norm(x[-1], self.norm.shape, self.norm, first.eps)
            tokens = [int(F.linear(x, self.head).argmax())]
            yield tokens[0]


def load(folder: Path) -> Llama:
    from safetensors.torch import load_file  # type: ignore[import-not-found, unused-ignore]

    weights = {name: w.bfloat16() for name, w in load_file(folder / "model.safetensors").items()}
    return Llama(json.loads((folder / "config.json").read_text()), weights)


def main() -> None:
    from transformers import AutoTokenizer  # type: ignore[import-not-found, unused-ignore]

    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("question")
    parser.add_argument("--tokens", type=int, default=128, help="the most that it may say")
    args = parser.parse_args()

    model = load(args.folder)
    tokenizer = AutoTokenizer.from_pretrained(args.folder)
    chat = [{"role": "user", "content": args.question}]
    prompt = tokenizer.apply_chat_template(chat, add_generation_prompt=True)["input_ids"]
    answer, times = [], []
    for token in model.generate(prompt, args.tokens):
        times.append(time.perf_counter())
        if token == tokenizer.eos_token_id:
            break
        answer.append(token)
    print(tokenizer.decode(answer))
    if len(times) > 1:
        print(f"{(len(times) - 1) / (times[-1] - times[0]):.1f} tokens a second", file=sys.stderr)


if __name__ == "__main__":
    main()
