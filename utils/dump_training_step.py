# Usage: dump_training_step.py FOLDER. Has JAX compile a transformer's step, and dump each pass.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

# JAX has no types for the constructors of shapes and shardings.
# mypy: allow-untyped-calls

import os
import sys

import jax
import jax.numpy as jnp
from jax.sharding import Mesh, NamedSharding, PartitionSpec

LAYERS, WIDTH, HEADS, WORDS, BATCH, LENGTH = 6, 64, 4, 256, 8, 32

Weights = dict[str, jax.Array]


def normalize(x: jax.Array) -> jax.Array:
    return x * jax.lax.rsqrt(jnp.mean(x * x, axis=-1, keepdims=True) + 1e-6)


def attend(weights: jax.Array, x: jax.Array) -> jax.Array:
    queries, keys, values = jnp.einsum("blw,nwhd->nblhd", x, weights)
    return jax.nn.dot_product_attention(queries, keys, values, is_causal=True).reshape(x.shape)


def get_loss(weights: Weights, words: jax.Array) -> jax.Array:
    x = weights["words"][words]
    for layer in range(LAYERS):
        with jax.named_scope(f"layer{layer}"):
            x += attend(weights[f"attention{layer}"], normalize(x))
            x += jax.nn.gelu(normalize(x) @ weights[f"up{layer}"]) @ weights[f"down{layer}"]
    scores = jax.nn.log_softmax(normalize(x) @ weights["words"].T)
    return -jnp.take_along_axis(scores[:, :-1], words[:, 1:, None], axis=-1).mean()


def step(weights: Weights, speeds: Weights, words: jax.Array) -> tuple[Weights, Weights]:
    slopes = jax.grad(get_loss)(weights, words)
    speeds = {name: 0.9 * speeds[name] + slopes[name] for name in weights}
    return {name: weights[name] - 0.01 * speeds[name] for name in weights}, speeds


def main() -> None:
    os.environ["XLA_FLAGS"] = (
        f"--xla_dump_to={sys.argv[1]} --xla_dump_hlo_pass_re=.* "
        "--xla_force_host_platform_device_count=2"
    )
    shapes: dict[str, tuple[int, ...]] = {"words": (WORDS, WIDTH)}
    for layer in range(LAYERS):
        shapes[f"attention{layer}"] = (3, WIDTH, HEADS, WIDTH // HEADS)
        shapes[f"up{layer}"] = (WIDTH, 4 * WIDTH)
        shapes[f"down{layer}"] = (4 * WIDTH, WIDTH)
    weights = {name: jax.ShapeDtypeStruct(shape, jnp.float32) for name, shape in shapes.items()}
    by_batch = NamedSharding(Mesh(jax.devices("cpu"), ("batch",)), PartitionSpec("batch"))
    words = jax.ShapeDtypeStruct((BATCH, LENGTH), jnp.int32, sharding=by_batch)
    jax.jit(step).lower(weights, weights, words).compile()


if __name__ == "__main__":
    main()
