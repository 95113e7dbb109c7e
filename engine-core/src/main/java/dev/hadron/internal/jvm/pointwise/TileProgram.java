package dev.hadron.internal.jvm.pointwise;

import dev.hadron.internal.ir.expr.Fn;
import dev.hadron.internal.ir.expr.Polynomials;
import dev.hadron.internal.ir.expr.Program;
import dev.hadron.internal.jvm.simd.Simd;
import dev.hadron.internal.jvm.tile.Tile;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A program made ready to run on tiles, by the fastest means that is available at each run. */
public final class TileProgram {
  /** Below this, finding the generated loop costs more than it could save. */
  private static final int MIN_GENERATED_SIZE = 256;

  private final Interpreter interpreter;
  private final float[] constants;
  private final @Nullable HotLoop hotLoop;

  /**
   * Prepares a program for arrays of {@code size} elements.
   *
   * @param uniformInputs the inputs that have one value everywhere
   */
  public TileProgram(Program source, Set<Integer> uniformInputs, long size) {
    Program program = Polynomials.expand(source);
    interpreter = new Interpreter(program);
    constants = constantsOf(program);
    boolean worthGenerating =
        size >= MIN_GENERATED_SIZE && interpreter.stepCount() > 1 && Simd.BEST.lanes() > 1;
    hotLoop =
        worthGenerating ? LoopShape.of(program, uniformInputs).map(HotLoop::of).orElse(null) : null;
  }

  static float[] constantsOf(Program program) {
    float[] constants = new float[program.code().size()];
    for (int position = 0; position < constants.length; position++) {
      Program.Instruction step = program.code().get(position);
      constants[position] = step.fn() == Fn.CONSTANT ? (float) step.constant().asDouble() : 0;
    }
    return constants;
  }

  /** The arithmetic steps for each element. */
  public int stepCount() {
    return interpreter.stepCount();
  }

  /** Returns an evaluator for one thread that is about to compute this many elements. */
  public Evaluator newEvaluator(long elements) {
    int capacity = (int) Math.min(elements, Tile.SIZE);
    Evaluator generated =
        hotLoop == null ? null : hotLoop.evaluatorFor(elements, capacity, constants, interpreter);
    return generated != null ? generated : interpreter.newEvaluator(capacity);
  }
}
