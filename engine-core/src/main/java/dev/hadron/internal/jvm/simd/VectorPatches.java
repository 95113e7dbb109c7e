package dev.hadron.internal.jvm.simd;

import static dev.hadron.internal.jvm.simd.Simd.DEPTH;
import static dev.hadron.internal.jvm.simd.Simd.PITCH;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * The loops of {@link Simd#multiplyAdd}, which keep two vectors of sums for each row in registers.
 * They are written out, since a vector that goes to an array, or to a method that is not inlined,
 * is put on the heap.
 */
final class VectorPatches {
  private static final VectorSpecies<Float> SPECIES = FloatVector.SPECIES_PREFERRED;
  private static final int LANES = SPECIES.length();

  /**
   * More rows share each load of b. AVX-512 has the registers for eight; with AVX2's, the JIT's
   * unrolled loop would run out, and halve its speed.
   */
  static final int ROWS = SPECIES.vectorBitSize() >= 512 ? 8 : 4;

  private VectorPatches() {}

  static void fourRows(float[] a, int aRow, float[] b, int column, float[] c, int cRow, int depth) {
    FloatVector zero = FloatVector.zero(SPECIES);
    FloatVector left0 = zero, left1 = zero, left2 = zero, left3 = zero;
    FloatVector right0 = zero, right1 = zero, right2 = zero, right3 = zero;
    int top = aRow * PITCH;
    int panel = column * DEPTH;
    for (int k = 0; k < depth; k++) {
      FloatVector left = FloatVector.fromArray(SPECIES, b, panel + k * 2 * LANES);
      FloatVector right = FloatVector.fromArray(SPECIES, b, panel + k * 2 * LANES + LANES);
      FloatVector scale = FloatVector.broadcast(SPECIES, a[top + k]);
      left0 = left.fma(scale, left0);
      right0 = right.fma(scale, right0);
      scale = FloatVector.broadcast(SPECIES, a[top + PITCH + k]);
      left1 = left.fma(scale, left1);
      right1 = right.fma(scale, right1);
      scale = FloatVector.broadcast(SPECIES, a[top + 2 * PITCH + k]);
      left2 = left.fma(scale, left2);
      right2 = right.fma(scale, right2);
      scale = FloatVector.broadcast(SPECIES, a[top + 3 * PITCH + k]);
      left3 = left.fma(scale, left3);
      right3 = right.fma(scale, right3);
    }
    int at = cRow * PITCH + column;
    left0.add(FloatVector.fromArray(SPECIES, c, at)).intoArray(c, at);
    right0.add(FloatVector.fromArray(SPECIES, c, at + LANES)).intoArray(c, at + LANES);
    at += PITCH;
    left1.add(FloatVector.fromArray(SPECIES, c, at)).intoArray(c, at);
    right1.add(FloatVector.fromArray(SPECIES, c, at + LANES)).intoArray(c, at + LANES);
    at += PITCH;
    left2.add(FloatVector.fromArray(SPECIES, c, at)).intoArray(c, at);
    right2.add(FloatVector.fromArray(SPECIES, c, at + LANES)).intoArray(c, at + LANES);
    at += PITCH;
    left3.add(FloatVector.fromArray(SPECIES, c, at)).intoArray(c, at);
    right3.add(FloatVector.fromArray(SPECIES, c, at + LANES)).intoArray(c, at + LANES);
  }

  static void eightRows(
      float[] a, int aRow, float[] b, int column, float[] c, int cRow, int depth) {
    FloatVector zero = FloatVector.zero(SPECIES);
    FloatVector left0 = zero, left1 = zero, left2 = zero, left3 = zero;
    FloatVector left4 = zero, left5 = zero, left6 = zero, left7 = zero;
    FloatVector right0 = zero, right1 = zero, right2 = zero, right3 = zero;
    FloatVector right4 = zero, right5 = zero, right6 = zero, right7 = zero;
    int top = aRow * PITCH;
    int panel = column * DEPTH;
    for (int k = 0; k < depth; k++) {
      FloatVector left = FloatVector.fromArray(SPECIES, b, panel + k * 2 * LANES);
      FloatVector right = FloatVector.fromArray(SPECIES, b, panel + k * 2 * LANES + LANES);
      FloatVector scale = FloatVector.broadcast(SPECIES, a[top + k]);
      left0 = left.fma(scale, left0);
      right0 = right.fma(scale, right0);
      scale = FloatVector.broadcast(SPECIES, a[top + PITCH + k]);
      left1 = left.fma(scale, left1);
      right1 = right.fma(scale, right1);
      scale = FloatVector.broadcast(SPECIES, a[top + 2 * PITCH + k]);
      left2 = left.fma(scale, left2);
      right2 = right.fma(scale, right2);
      scale = FloatVector.broadcast(SPECIES, a[top + 3 * PITCH + k]);
      left3 = left.fma(scale, left3);
      right3 = right.fma(scale, right3);
      scale = FloatVector.broadcast(SPECIES, a[top + 4 * PITCH + k]);
      left4 = left.fma(scale, left4);
      right4 = right.fma(scale, right4);
      scale = FloatVector.broadcast(SPECIES, a[top + 5 * PITCH + k]);
      left5 = left.fma(scale, left5);
      right5 = right.fma(scale, right5);
      scale = FloatVector.broadcast(SPECIES, a[top + 6 * PITCH + k]);
      left6 = left.fma(scale, left6);
      right6 = right.fma(scale, right6);
      scale = FloatVector.broadcast(SPECIES, a[top + 7 * PITCH + k]);
      left7 = left.fma(scale, left7);
      right7 = right.fma(scale, right7);
    }
    int at = cRow * PITCH + column;
    left0.add(FloatVector.fromArray(SPECIES, c, at)).intoArray(c, at);
    right0.add(FloatVector.fromArray(SPECIES, c, at + LANES)).intoArray(c, at + LANES);
    at += PITCH;
    left1.add(FloatVector.fromArray(SPECIES, c, at)).intoArray(c, at);
    right1.add(FloatVector.fromArray(SPECIES, c, at + LANES)).intoArray(c, at + LANES);
    at += PITCH;
    left2.add(FloatVector.fromArray(SPECIES, c, at)).intoArray(c, at);
    right2.add(FloatVector.fromArray(SPECIES, c, at + LANES)).intoArray(c, at + LANES);
    at += PITCH;
    left3.add(FloatVector.fromArray(SPECIES, c, at)).intoArray(c, at);
    right3.add(FloatVector.fromArray(SPECIES, c, at + LANES)).intoArray(c, at + LANES);
    at += PITCH;
    left4.add(FloatVector.fromArray(SPECIES, c, at)).intoArray(c, at);
    right4.add(FloatVector.fromArray(SPECIES, c, at + LANES)).intoArray(c, at + LANES);
    at += PITCH;
    left5.add(FloatVector.fromArray(SPECIES, c, at)).intoArray(c, at);
    right5.add(FloatVector.fromArray(SPECIES, c, at + LANES)).intoArray(c, at + LANES);
    at += PITCH;
    left6.add(FloatVector.fromArray(SPECIES, c, at)).intoArray(c, at);
    right6.add(FloatVector.fromArray(SPECIES, c, at + LANES)).intoArray(c, at + LANES);
    at += PITCH;
    left7.add(FloatVector.fromArray(SPECIES, c, at)).intoArray(c, at);
    right7.add(FloatVector.fromArray(SPECIES, c, at + LANES)).intoArray(c, at + LANES);
  }
}
