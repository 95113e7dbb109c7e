package dev.hadron;

import static java.util.Objects.requireNonNull;

import dev.hadron.internal.ops.index.Subscript;
import java.util.List;
import java.util.stream.Stream;

/**
 * One entry between NumPy's square brackets, for {@link NDArray#get(Index, Index...)} and its
 * writing twins. Immutable.
 *
 * {@snippet :
 * x.get(Index.at(-1), Index.range(2, 8).step(2));   // x[-1, 2:8:2]
 * x.get(Index.ellipsis(), Index.all().step(-1));    // x[..., ::-1]
 * x.get(Index.of(rows), Index.of(columns));         // x[rows, columns]
 * x.fill(0, Index.of(x.lt(0)));                     // x[x < 0] = 0
 * }
 */
public final class Index {
  private final Subscript subscript;

  private Index(Subscript subscript) {
    this.subscript = subscript;
  }

  /** Returns one position, which removes its axis. A negative one counts from the end. */
  public static Index at(long position) {
    return new Index(new Subscript.At(position));
  }

  /** Returns {@code :}. */
  public static Index all() {
    return new Index(Subscript.Range.ALL);
  }

  /**
   * Returns {@code start:stop}. Negative bounds count from the end, and those beyond the axis are
   * clipped.
   */
  public static Index range(long start, long stop) {
    return new Index(new Subscript.Range(start, stop, 1));
  }

  /** Returns {@code start:}. */
  public static Index from(long start) {
    return new Index(new Subscript.Range(start, null, 1));
  }

  /** Returns {@code :stop}. */
  public static Index until(long stop) {
    return new Index(new Subscript.Range(null, stop, 1));
  }

  /** Returns this range with a step, which may be negative. */
  public Index step(long step) {
    if (step == 0 || !(subscript instanceof Subscript.Range range)) {
      throw new IllegalArgumentException(
          "step: only a range has a step, and it cannot be 0, but this is "
              + step
              + " for "
              + subscript.getClass().getSimpleName());
    }
    return new Index(new Subscript.Range(range.start(), range.stop(), step));
  }

  /** Returns a new axis of size 1, Python's {@code None}. */
  public static Index newAxis() {
    return new Index(new Subscript.NewAxis());
  }

  /** Returns {@code ...}: all the axes that no other entry covers. */
  public static Index ellipsis() {
    return new Index(new Subscript.Ellipsis());
  }

  /**
   * Returns positions on one axis or, for a bool array, a mask over as many axes as it has. Several
   * such entries broadcast together. A position that is out of range fails the result. A mask
   * decides the result's shape, so the caller waits until it has been computed.
   */
  public static Index of(NDArray positionsOrMask) {
    return new Index(new Subscript.Array(requireNonNull(positionsOrMask, "positionsOrMask")));
  }

  static List<Subscript> subscripts(Index first, Index... rest) {
    return Stream.concat(Stream.of(first), Stream.of(rest)).map(index -> index.subscript).toList();
  }
}
