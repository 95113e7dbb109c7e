package dev.hadron.internal.layers;

import dev.hadron.Shape;
import dev.hadron.internal.backend.Kernel;
import dev.hadron.internal.backend.Launch;
import dev.hadron.internal.backend.Signature;
import dev.hadron.internal.jvm.kernel.JavaGemm;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Optional;

/**
 * Interpolates images at a grid in one pass. A point's place and weights serve all the channels.
 */
final class GridSampler extends LayerKernel {
  /** Less is quicker by the definition, on the caller's thread. */
  private static final int MIN_SIZE = 1 << 12;

  private static final int POINTS_PER_RUN = 1 << 11;
  private static final ValueLayout.OfFloat FLOAT = ValueLayout.JAVA_FLOAT_UNALIGNED;

  private final int images;
  private final int channels;
  private final int height;
  private final int width;
  private final Cut runs;

  static Optional<Kernel> of(Signature request) {
    return request.outputs().getFirst().type().size() >= MIN_SIZE
        ? Optional.of(new GridSampler(request))
        : Optional.empty();
  }

  private GridSampler(Signature request) {
    super(request.contiguous(), JavaGemm.INSTANCE, "sample");
    Shape data = request.inputs().getFirst().shape();
    Shape grid = request.inputs().getLast().shape();
    images = (int) data.get(0);
    channels = (int) data.get(1);
    height = (int) data.get(2);
    width = (int) data.get(3);
    runs = Cut.of((int) (grid.get(2) * grid.get(3)), POINTS_PER_RUN, 1, 1);
  }

  @Override
  public void run(Launch launch) {
    launch
        .team()
        .run(
            images * runs.count(),
            item -> sample(launch, item / runs.count(), item % runs.count()));
  }

  private void sample(Launch launch, long image, int run) {
    int plane = height * width;
    int points = runs.total();
    MemorySegment data =
        launch.input(0).plus(image * channels * plane).floats((long) channels * plane);
    MemorySegment grid = launch.input(1).plus(image * 2 * points).floats(2L * points);
    MemorySegment result =
        launch.output(0).plus(image * channels * points).floats((long) channels * points);
    int end = runs.start(run) + runs.length(run);
    for (int point = runs.start(run); point < end; point++) {
      float x = toPixels(grid.getAtIndex(FLOAT, point), width);
      float y = toPixels(grid.getAtIndex(FLOAT, points + point), height);
      int column = (int) Math.floor(x);
      int row = (int) Math.floor(y);
      float right = x - column;
      float down = y - row;
      int corner = row * width + column;
      int hasUpper = inside(row, height), hasLower = inside(row + 1, height);
      int hasLeft = inside(column, width), hasRight = inside(column + 1, width);
      for (int channel = 0; channel < channels; channel++) {
        int at = channel * plane + corner;
        result.setAtIndex(
            FLOAT,
            channel * points + point,
            pixel(data, at, hasUpper & hasLeft) * ((1 - down) * (1 - right))
                + pixel(data, at + 1, hasUpper & hasRight) * ((1 - down) * right)
                + pixel(data, at + width, hasLower & hasLeft) * (down * (1 - right))
                + pixel(data, at + width + 1, hasLower & hasRight) * (down * right));
      }
    }
  }

  /**
   * A coordinate that is NaN, or has no neighbour in the image, becomes one that is just outside.
   */
  private static float toPixels(float coordinate, int size) {
    float pixels = (coordinate + 1) * (size - 1) / 2;
    return Float.isNaN(pixels) ? -2 : Math.min(Math.max(pixels, -2), size);
  }

  /** Gives all bits or none. A branch would be mispredicted wherever the grid is rough. */
  private static int inside(int position, int size) {
    return ~((position | (size - 1 - position)) >> 31);
  }

  private static float pixel(MemorySegment data, int at, int mask) {
    return Float.intBitsToFloat(data.getAtIndex(ValueLayout.JAVA_INT_UNALIGNED, at & mask) & mask);
  }
}
