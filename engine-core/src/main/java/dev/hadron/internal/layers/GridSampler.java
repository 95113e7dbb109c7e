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
      int upperLeft = place(row, column);
      int upperRight = place(row, column + 1);
      int lowerLeft = place(row + 1, column);
      int lowerRight = place(row + 1, column + 1);
      for (int channel = 0; channel < channels; channel++) {
        int first = channel * plane;
        result.setAtIndex(
            FLOAT,
            channel * points + point,
            pixel(data, first, upperLeft) * ((1 - down) * (1 - right))
                + pixel(data, first, upperRight) * ((1 - down) * right)
                + pixel(data, first, lowerLeft) * (down * (1 - right))
                + pixel(data, first, lowerRight) * (down * right));
      }
    }
  }

  /**
   * A coordinate that is NaN, or has no neighbour in the image, becomes one that is just outside.
   */
  private static float toPixels(float coordinate, int size) {
    float pixels = (coordinate + 1) * (size - 1) / 2;
    return pixels >= -1 && pixels < size ? pixels : -2;
  }

  /** Gives -1 outside the image. */
  private int place(int row, int column) {
    return row >= 0 && row < height && column >= 0 && column < width ? row * width + column : -1;
  }

  private static float pixel(MemorySegment data, int first, int place) {
    return place < 0 ? 0 : data.getAtIndex(FLOAT, first + place);
  }
}
