package dev.hadron.internal.dispatch.tape;

import dev.hadron.Context;
import dev.hadron.internal.ir.Op;
import java.util.List;

/**
 * Makes the calls of a backward pass, and records them if that pass is to be differentiated in
 * turn.
 */
public interface Runner {
  /** Borrows the inputs, and returns new references. */
  List<Taped> run(Op op, List<Taped> inputs, Context context);

  /** Returns a copy on another device. */
  Taped transfer(Taped source, Context target);

  boolean isRecording();
}
