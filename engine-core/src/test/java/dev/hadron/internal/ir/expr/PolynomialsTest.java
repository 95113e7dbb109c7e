package dev.hadron.internal.ir.expr;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.hadron.DType;
import dev.hadron.internal.jvm.pointwise.Evaluator;
import dev.hadron.internal.jvm.pointwise.TileProgram;
import dev.hadron.internal.jvm.tile.DoubleTile;
import dev.hadron.internal.jvm.tile.FloatTile;
import dev.hadron.internal.jvm.tile.Tile;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class PolynomialsTest {
  private static final int MAX_ULPS = 6;

  static Stream<Fn> functions() {
    return Stream.of(
            "EXP EXPM1 LOG LOG1P LOG2 TANH ERF SIN COS TAN ASIN ACOS ATAN SINH COSH ASINH ACOSH ATANH LOG_GAMMA FLOOR"
                .split(" ", -1))
        .map(Fn::valueOf);
  }

  private static float[] evaluate(Fn fn, float[] x) {
    var program =
        new TileProgram(Program.of(List.of(Expr.input(0, DType.FLOAT32).apply(fn))), Set.of(), 0);
    Evaluator evaluator = program.newEvaluator(x.length);
    System.arraycopy(x, 0, ((FloatTile) evaluator.input(0)).values(), 0, x.length);
    evaluator.run(x.length);
    return ((FloatTile) evaluator.result(0)).values();
  }

  /** Every 2,039th float32, of both signs and all exponents. */
  @ParameterizedTest
  @MethodSource("functions")
  @Tag("slow")
  void isAccurateOverAllOfFloat32(Fn fn) {
    float[] x = new float[Tile.SIZE];
    for (long bits = 0; bits < 1L << 32; ) {
      for (int i = 0; i < x.length; i++, bits += 2039) {
        x[i] = Float.intBitsToFloat((int) bits);
      }
      float[] y = evaluate(fn, x);
      for (int i = 0; i < x.length; i++) {
        float expected = (float) exact(fn, x[i]);
        boolean flushed = fn == Fn.EXP && expected < 1.001f * Float.MIN_NORMAL && y[i] == 0;
        if (!flushed && Float.compare(expected, y[i]) != 0) {
          assertEquals(
              expected,
              y[i],
              Float.isFinite(expected) && fn != Fn.FLOOR ? MAX_ULPS * Math.ulp(expected) : 0,
              fn + " of " + x[i]);
        }
      }
    }
  }

  @ParameterizedTest
  @MethodSource("functions")
  void isExactAtTheSpecialValues(Fn fn) {
    for (float x :
        new float[] {
          0,
          -0f,
          Float.POSITIVE_INFINITY,
          Float.NEGATIVE_INFINITY,
          Float.NaN,
          fn == Fn.LOG ? 1 : fn == Fn.LOG1P ? -1 : fn == Fn.ATAN ? 1e30f : 100
        }) {
      assertEquals((float) exact(fn, x), evaluate(fn, new float[] {x})[0], fn + " of " + x);
    }
  }

  /** The first is the float32 that lies nearest to a multiple of pi / 2. */
  @ParameterizedTest
  @ValueSource(
      floats = {0x1.f37c8ap95f, 0x1.f37c8ap96f, 0x1.47d0fep34f, -0x1.47d0fep35f, Float.MAX_VALUE})
  void sinesOfLargeNumbersLoseNoDigitsNearTheirZeros(float x) {
    for (Fn fn : List.of(Fn.SIN, Fn.COS)) {
      float expected = (float) exact(fn, x);
      assertEquals(expected, evaluate(fn, new float[] {x})[0], Math.ulp(expected), fn.name());
    }
  }

  private static double exact(Fn fn, double x) {
    var tile = new DoubleTile(new double[] {x});
    tile.compute(fn, tile, tile, tile, 1);
    return tile.getDouble(0);
  }
}
