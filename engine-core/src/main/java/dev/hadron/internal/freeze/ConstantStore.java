package dev.hadron.internal.freeze;

import dev.hadron.internal.base.BoundedCache;
import dev.hadron.internal.ir.Op;
import dev.hadron.internal.ir.primitive.Literal;
import dev.hadron.internal.runtime.Tensor;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/*
 * Names:  a constant is known by how it is computed, so the graphs for two batch sizes agree on it.
 * Memory: the values used last are kept, up to twice what the largest graph has needed. An older
 *         one is still found for as long as some frozen graph holds it.
 * Locks:  the freezer's guards everything here.
 */
/** The values that have been computed from a model's weights. */
final class ConstantStore {
  private static final long MAX_HEAP_BYTES = 16 << 20;
  private static final long NAME_BYTES = 512;
  private static final long MIN_KEPT_BYTES = 1 << 20;

  /** What a value counts as at least, so that the number of tiny ones is bounded too. */
  private static final long MIN_VALUE_BYTES = 256;

  /** One way to compute a value from the weights. Compared by identity. */
  static final class Name {
    /** Not a reference: the storage may be gone. */
    private @Nullable Tensor lastValue;

    private final long heapBytes;

    private Name(long heapBytes) {
      this.heapBytes = heapBytes;
    }
  }

  private record Derivation(Op op, List<Name> operands, int output) {}

  private final BoundedCache<Object, Name> names =
      new BoundedCache<>(MAX_HEAP_BYTES, name -> name.heapBytes, _ -> {});
  private final SequencedMap<Name, Tensor> keptOldestFirst = new LinkedHashMap<>();
  private long keptBytes;
  private long capacity = MIN_KEPT_BYTES;

  Name nameOf(Tensor given) {
    return names.get(given, _ -> new Name(NAME_BYTES));
  }

  Name nameOf(Op op, List<Name> operands, int output) {
    long tableBytes = op instanceof Literal table ? table.type().bytes() : 0;
    return names.get(new Derivation(op, operands, output), _ -> new Name(NAME_BYTES + tableBytes));
  }

  /** Returns a new reference to the value, or null if it has to be computed. */
  @Nullable Tensor find(Name name) {
    Tensor value = name.lastValue;
    return value != null && value.storage().tryRetain() ? value : null;
  }

  /** Takes references of its own to all the values that one graph uses. */
  void keep(Map<Name, Tensor> values) {
    values.forEach(
        (name, value) -> {
          name.lastValue = value;
          if (keptOldestFirst.putLast(name, value) == null) {
            keptBytes += cost(value.retain());
          }
        });
    capacity =
        Math.max(capacity, 2 * values.values().stream().mapToLong(ConstantStore::cost).sum());
    trimTo(capacity);
  }

  void clear() {
    trimTo(0);
    names.clear();
  }

  private void trimTo(long bytes) {
    while (keptBytes > bytes) {
      Tensor oldest = keptOldestFirst.pollFirstEntry().getValue();
      keptBytes -= cost(oldest);
      oldest.release();
    }
  }

  private static long cost(Tensor value) {
    return Math.max(MIN_VALUE_BYTES, value.storage().requestedBytes());
  }
}
