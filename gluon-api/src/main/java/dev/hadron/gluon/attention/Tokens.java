package dev.hadron.gluon.attention;

import static dev.hadron.internal.ops.Refusals.require;
import static java.util.Objects.requireNonNull;

import dev.hadron.NDArray;
import org.jspecify.annotations.Nullable;

/**
 * What an attention block takes: {@code Tokens.of(x).withMask(isWord)}.
 *
 * <p>A mask is not zero where a key may be attended to. It is (batch, keys), (batch, queries, keys)
 * or (batch, heads, queries, keys), and a size of 1 broadcasts.
 *
 * @param data (batch, length, features)
 * @param mask for the keys that come from the data; with a cache, there is one key for each place
 *     in it
 * @param memory (batch, length, features) to attend to, such as an encoder's output
 * @param memoryMask for the keys that come from the memory
 * @param cache holds the tokens that came before the data
 */
public record Tokens(
    NDArray data,
    @Nullable NDArray mask,
    @Nullable NDArray memory,
    @Nullable NDArray memoryMask,
    @Nullable KeyValueCache cache) {
  /** Refuses a mask for a memory that is not there. */
  public Tokens {
    requireNonNull(data, "data");
    require(memory != null || memoryMask == null, "Tokens: a memory's mask needs a memory");
  }

  /** Returns data that attends to itself. */
  public static Tokens of(NDArray data) {
    return new Tokens(data, null, null, null, null);
  }

  /** Returns these with other data, such as for the next layer. */
  public Tokens withData(NDArray data) {
    return new Tokens(data, mask, memory, memoryMask, cache);
  }

  /** Returns these with a mask. */
  public Tokens withMask(@Nullable NDArray mask) {
    return new Tokens(data, mask, memory, memoryMask, cache);
  }

  /** Returns these with a memory that has no mask. */
  public Tokens withMemory(NDArray memory) {
    return withMemory(memory, null);
  }

  /** Returns these with a memory and its mask. */
  public Tokens withMemory(NDArray memory, @Nullable NDArray memoryMask) {
    return new Tokens(data, mask, requireNonNull(memory, "memory"), memoryMask, cache);
  }

  /** Returns these with a cache, which the call will add the data to. */
  public Tokens withCache(@Nullable KeyValueCache cache) {
    return new Tokens(data, mask, memory, memoryMask, cache);
  }
}
