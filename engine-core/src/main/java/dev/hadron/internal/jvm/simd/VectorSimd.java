package dev.hadron.internal.jvm.simd;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static jdk.incubator.vector.FloatVector.fromMemorySegment;

import com.sun.management.HotSpotDiagnosticMXBean;
import dev.hadron.internal.ir.primitive.Reduce;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.nio.ByteOrder;
import java.util.Optional;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/** The loops on the Vector API. */
final class VectorSimd implements Simd, ReductionLoops {
  private static final VectorSpecies<Float> SPECIES = FloatVector.SPECIES_PREFERRED;
  private static final VectorSpecies<Integer> BITS = SPECIES.withLanes(int.class);
  private static final int LANES = SPECIES.length();
  private static final long BYTES = Float.BYTES;
  private static final ByteOrder ORDER = ByteOrder.nativeOrder();

  /** Refuses a JVM that would emulate the vectors, which is far slower than plain loops. */
  VectorSimd() {
    var options = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
    if (LANES < 4 || !Boolean.parseBoolean(options.getVMOption("UseFMA").getValue())) {
      throw new UnsupportedOperationException("this processor has no vector multiply-add");
    }
    if (!options.getVMOption("TieredStopAtLevel").getValue().equals("4")) {
      throw new UnsupportedOperationException(
          "-XX:TieredStopAtLevel has turned the optimizing compiler off");
    }
  }

  @Override
  public int lanes() {
    return LANES;
  }

  @Override
  public int rows() {
    return VectorPatches.ROWS;
  }

  @Override
  public int columns() {
    return 2 * LANES;
  }

  @Override
  public float sum(float[] values, int count) {
    float sum = 0;
    int i = 0;
    if (count >= 4 * LANES) {
      // reduceLanes may add in any order, so results would change when the JIT steps in.
      for (float lane : sumByLane(values, SPECIES.loopBound(count))) {
        sum += lane;
      }
      i = SPECIES.loopBound(count);
    }
    for (; i < count; i++) {
      sum += values[i];
    }
    return sum;
  }

  private static float[] sumByLane(float[] values, int count) {
    FloatVector sums = FloatVector.zero(SPECIES);
    for (int i = 0; i < count; i += LANES) {
      sums = sums.add(FloatVector.fromArray(SPECIES, values, i));
    }
    float[] lanes = new float[LANES];
    sums.intoArray(lanes, 0); // with toArray, the JIT puts every partial sum on the heap
    return lanes;
  }

  @Override
  public void multiplyAdd(
      float[] a, int aRow, float[] b, int column, float[] c, int cRow, int depth) {
    if (VectorPatches.ROWS == 8) {
      VectorPatches.eightRows(a, aRow, b, column, c, cRow, depth);
    } else {
      VectorPatches.fourRows(a, aRow, b, column, c, cRow, depth);
    }
  }

  @Override
  public Optional<ReductionLoops> reductionLoops() {
    return Optional.of(this);
  }

  @Override
  public Optional<PowerLoop> powerLoop() {
    return Optional.of(new VectorPowerLoop());
  }

  @Override
  public Optional<LayerLoops> layerLoops() {
    return Optional.of(WarmingLoops.INSTANCE);
  }

  @Override
  public void fuse(float[] out, float[] a, float[] b, float[] c, int count) {
    for (int i = 0; i < count; i++) {
      out[i] = Math.fma(a[i], b[i], c[i]);
    }
  }

  /** Each kind has its own loop, since the JIT needs the operator to be a constant. */
  @Override
  public void combine(
      Reduce.Kind kind, float[] totals, MemorySegment terms, long offset, int count) {
    switch (kind) {
      case SUM -> add(totals, terms, offset, count);
      case MAX -> raise(totals, terms, offset, count);
      case MIN -> lower(totals, terms, offset, count);
    }
  }

  /**
   * A maximum of floats takes several instructions, and one of integers takes one. Three extremes
   * of the bits include the greatest float, the least, and a NaN if there is one: the signed
   * maximum is the positive term furthest from zero, the unsigned one is the negative term furthest
   * from zero, and the minimum is the term nearest to zero, if all have one sign.
   */
  @Override
  public float extreme(boolean isMax, MemorySegment terms, long offset, int count) {
    int last = count - LANES; // this vector may overlap the one before, which changes no extreme
    IntVector positive = IntVector.fromMemorySegment(BITS, terms, (offset + last) * BYTES, ORDER);
    IntVector negative = positive;
    IntVector nearest = positive;
    for (int i = 0; i < last; i += LANES) {
      IntVector bits = IntVector.fromMemorySegment(BITS, terms, (offset + i) * BYTES, ORDER);
      positive = positive.max(bits);
      negative = negative.lanewise(VectorOperators.UMAX, bits);
      nearest = nearest.min(bits);
    }
    FloatVector a = positive.reinterpretAsFloats();
    FloatVector b = negative.reinterpretAsFloats();
    FloatVector c = nearest.reinterpretAsFloats();
    return isMax
        ? a.max(b).max(c).reduceLanes(VectorOperators.MAX)
        : a.min(b).min(c).reduceLanes(VectorOperators.MIN);
  }

  @Override
  public void addFour(float[] totals, MemorySegment terms, long[] offsets, int count) {
    long a = offsets[0], b = offsets[1], c = offsets[2], d = offsets[3];
    int i = 0;
    for (; i < SPECIES.loopBound(count); i += LANES) {
      FloatVector.fromArray(SPECIES, totals, i)
          .add(fromMemorySegment(SPECIES, terms, (a + i) * BYTES, ORDER))
          .add(fromMemorySegment(SPECIES, terms, (b + i) * BYTES, ORDER))
          .add(fromMemorySegment(SPECIES, terms, (c + i) * BYTES, ORDER))
          .add(fromMemorySegment(SPECIES, terms, (d + i) * BYTES, ORDER))
          .intoArray(totals, i);
    }
    for (; i < count; i++) {
      for (long offset : offsets) {
        totals[i] += terms.getAtIndex(JAVA_FLOAT_UNALIGNED, offset + i);
      }
    }
  }

  private static void add(float[] totals, MemorySegment terms, long offset, int count) {
    int i = 0;
    for (; i < SPECIES.loopBound(count); i += LANES) {
      FloatVector.fromArray(SPECIES, totals, i)
          .add(fromMemorySegment(SPECIES, terms, (offset + i) * BYTES, ORDER))
          .intoArray(totals, i);
    }
    for (; i < count; i++) {
      totals[i] += terms.getAtIndex(JAVA_FLOAT_UNALIGNED, offset + i);
    }
  }

  private static void raise(float[] totals, MemorySegment terms, long offset, int count) {
    int i = 0;
    for (; i < SPECIES.loopBound(count); i += LANES) {
      FloatVector.fromArray(SPECIES, totals, i)
          .max(fromMemorySegment(SPECIES, terms, (offset + i) * BYTES, ORDER))
          .intoArray(totals, i);
    }
    for (; i < count; i++) {
      totals[i] = Math.max(totals[i], terms.getAtIndex(JAVA_FLOAT_UNALIGNED, offset + i));
    }
  }

  private static void lower(float[] totals, MemorySegment terms, long offset, int count) {
    int i = 0;
    for (; i < SPECIES.loopBound(count); i += LANES) {
      FloatVector.fromArray(SPECIES, totals, i)
          .min(fromMemorySegment(SPECIES, terms, (offset + i) * BYTES, ORDER))
          .intoArray(totals, i);
    }
    for (; i < count; i++) {
      totals[i] = Math.min(totals[i], terms.getAtIndex(JAVA_FLOAT_UNALIGNED, offset + i));
    }
  }
}
