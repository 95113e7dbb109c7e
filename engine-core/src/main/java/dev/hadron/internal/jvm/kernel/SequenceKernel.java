package dev.hadron.internal.jvm.kernel;

import dev.hadron.internal.backend.Launch;
import dev.hadron.internal.backend.Signature;
import dev.hadron.internal.ir.primitive.Uniform;
import dev.hadron.internal.jvm.tile.DoubleTile;
import dev.hadron.internal.jvm.tile.FloatTile;
import dev.hadron.internal.jvm.tile.LongTile;
import dev.hadron.internal.jvm.tile.Tile;
import dev.hadron.internal.jvm.tile.Walk;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;

/** Fills its output with a function of each element's row-major position. */
final class SequenceKernel extends PortableKernel {
  private static final int WORK_PER_ELEMENT = 12;

  @FunctionalInterface
  private interface Terms {
    void fill(Launch launch, long start, int count, Tile tile);
  }

  private final long size;
  private final Walk output;
  private final Terms terms;

  private SequenceKernel(Signature signature, String name, Terms terms) {
    super(
        signature, name, (double) signature.outputs().getFirst().shape().size() * WORK_PER_ELEMENT);
    this.size = signature.outputs().getFirst().shape().size();
    this.output = new Walk(signature.outputs().getFirst());
    this.terms = terms;
  }

  static SequenceKernel iota(Signature request) {
    return new SequenceKernel(
        request,
        "iota",
        (_, start, _, tile) -> Arrays.setAll(((LongTile) tile).values(), i -> start + i));
  }

  static SequenceKernel uniform(Signature request) {
    return new SequenceKernel(request, "uniform", SequenceKernel::fillUniform);
  }

  private static void fillUniform(Launch launch, long start, int count, Tile tile) {
    long key =
        launch.input(0).segment().getAtIndex(ValueLayout.JAVA_LONG, launch.input(0).offset());
    if (tile instanceof FloatTile floats) {
      float[] values = floats.values();
      for (int i = 0; i < count; i++) {
        values[i] = (int) (Uniform.bits(key, start + i) >>> 40) * 0x1p-24f;
      }
    } else if (tile instanceof LongTile longs) {
      Arrays.setAll(longs.values(), i -> Uniform.bits(key, start + i) >>> 1);
    } else {
      Arrays.setAll(
          ((DoubleTile) tile).values(),
          i -> (double) (Uniform.bits(key, start + i) >>> 11) * 0x1p-53);
    }
  }

  @Override
  public void run(Launch launch) {
    split(
        launch,
        size,
        (from, to) -> {
          Tile tile = Tile.of(output.dtype(), (int) Math.min(Tile.SIZE, to - from));
          for (long start = from; start < to; start += Tile.SIZE) {
            int count = (int) Math.min(Tile.SIZE, to - start);
            terms.fill(launch, start, count, tile);
            output.write(launch.output(0), start, count, tile);
          }
        });
  }
}
