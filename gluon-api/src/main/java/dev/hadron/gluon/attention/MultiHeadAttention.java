package dev.hadron.gluon.attention;

import static dev.hadron.internal.ops.Refusals.require;
import static dev.hadron.internal.ops.Refusals.requireRank;
import static dev.hadron.internal.ops.Refusals.requireShape;
import static java.util.Objects.requireNonNull;

import dev.hadron.Autograd;
import dev.hadron.NDArray;
import dev.hadron.Scope;
import dev.hadron.Shape;
import dev.hadron.gluon.nn.Dense;
import dev.hadron.gluon.nn.Dropout;
import org.jspecify.annotations.Nullable;

/**
 * Scaled dot-product attention of the data to itself or, if there is one, to the memory. Its dense
 * layers are {@code query}, {@code key}, {@code value} and {@code output}. The first input decides
 * the numbers of features.
 */
public final class MultiHeadAttention extends AttentionBlock<MultiHeadAttention> {
  private static final String NAME = "MultiHeadAttention";

  private final Dense query;
  private final Dense key;
  private final Dense value;
  private final Dropout dropout;
  private final Dense output;

  MultiHeadAttention(Settings settings) {
    super(settings);
    int units = settings.units();
    query = child("query", settings.dense(units));
    key = child("key", settings.dense(units));
    value = child("value", settings.dense(units));
    dropout = child("dropout", Dropout.of(settings.dropout()));
    output = child("output", settings.dense(units).inUnits(units));
  }

  /** Returns a block with this many outputs, which are shared evenly among the heads. */
  public static MultiHeadAttention of(int units, int heads) {
    return new MultiHeadAttention(Settings.of(NAME, units, heads));
  }

  @Override
  MultiHeadAttention with(Settings changed) {
    return new MultiHeadAttention(changed);
  }

  @Override
  NDArray outputWeight() {
    return requireNonNull(output.parameters().get("weight")).data();
  }

  @Override
  protected NDArray forward(Tokens tokens) {
    NDArray x = tokens.data();
    NDArray memory = tokens.memory();
    requireRank(NAME + ": data (batch, length, features)", x, 3);
    if (memory == null) {
      return Scope.call(() -> attend(x, x, tokens.mask(), tokens.cache()));
    }
    require(
        tokens.mask() == null && tokens.cache() == null,
        "%s: with a memory, the keys come from that alone. Give its mask to withMemory, and no"
            + " cache.",
        NAME);
    require(
        memory.shape().rank() == 3 && memory.shape().get(0) == x.shape().get(0),
        "%s: the memory must be (batch, length, features), with the batch of data %s, but it is %s",
        NAME,
        x.shape(),
        memory.shape());
    return Scope.call(() -> attend(x, memory, tokens.memoryMask(), null));
  }

  private NDArray attend(
      NDArray x, NDArray source, @Nullable NDArray mask, @Nullable KeyValueCache cache) {
    long batch = x.shape().get(0);
    long length = x.shape().get(1);
    long keyCount = cache == null ? source.shape().get(1) : capacity(cache, x);
    NDArray allowed =
        mask == null
            ? null
            : Heads.spread(NAME, mask, Shape.of(batch, settings.heads(), length, keyCount));
    NDArray queries = split(query.apply(x));
    NDArray keys = split(key.apply(source));
    NDArray values = split(value.apply(source));
    NDArray positions = cache == null ? Heads.positions(queries) : cache.nextPositions(length);
    if (settings.rotaryBase() > 0) {
      queries = Heads.rotate(queries, positions, settings.rotaryBase());
      keys =
          Heads.rotate(
              keys, cache == null ? Heads.positions(keys) : positions, settings.rotaryBase());
    }
    if (cache != null) {
      cache.append(keys, values, positions);
      keys = cache.keys();
      values = cache.values();
    }
    if (settings.isCausal() || cache != null) {
      NDArray last = settings.isCausal() ? positions.expandDims(1) : positions.get(-1);
      NDArray isSeen = Heads.positions(keys).le(last);
      allowed = allowed == null ? isSeen : allowed.and(isSeen);
    }
    NDArray mixed = dropout.apply(Heads.weights(queries, keys, allowed)).matmul(values);
    return output.apply(mixed.swapAxes(1, 2).reshape(batch, length, settings.units()));
  }

  private NDArray split(NDArray x) {
    return x.reshape(x.shape().get(0), x.shape().get(1), settings.heads(), settings.headSize())
        .swapAxes(1, 2);
  }

  /** Checks the cache, before anything is written to it. */
  private long capacity(KeyValueCache cache, NDArray x) {
    require(
        !Autograd.isRecording(),
        "%s: a cache has no gradients, so it cannot be used while recording",
        NAME);
    long capacity = cache.keys().shape().get(2);
    requireShape(
        NAME + ": for data " + x.shape() + ", the cache",
        cache.keys(),
        x.shape().get(0),
        settings.heads(),
        capacity,
        settings.headSize());
    require(
        x.shape().get(1) >= 1 && x.shape().get(1) <= capacity,
        "%s: the cache takes from 1 to %d tokens, but the data is %s",
        NAME,
        capacity,
        x.shape());
    return capacity;
  }
}
