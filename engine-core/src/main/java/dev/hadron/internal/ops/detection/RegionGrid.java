package dev.hadron.internal.ops.detection;

import static dev.hadron.internal.ops.Refusals.require;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.primitive.HostAlgorithm;
import dev.hadron.internal.ops.Handles;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.array.Assembly;
import dev.hadron.internal.ops.index.Take;
import java.util.Arrays;
import java.util.List;

/**
 * Cuts regions of (N, C, H, W) data into bins. A region is (image, left, top, right, bottom); one
 * whose image is negative is padding, and gives zeros.
 *
 * @param groups how many channels of the data make one of the result, down and across: each part of
 *     a region reads its own
 */
public record RegionGrid(Binning binning, int rows, int columns, Shape groups) {
  /** Each bin of a region reads the same channels. */
  public static final Shape SHARED_CHANNELS = Shape.of(1, 1);

  /** Visits the pixels that count for one element of the result. */
  @FunctionalInterface
  interface Visitor {
    void visit(int result, int pixel, double weight);
  }

  Shape resultShape(TensorType data, Shape regions) {
    require(
        data.rank() == 4 && data.dtype().isFloating(),
        "the data must be floating-point, with 4 axes, but it is %s",
        data);
    require(
        regions.rank() == 2 && regions.get(1) == 5,
        "a region is five numbers, (image, left, top, right, bottom), but the shape is %s",
        regions);
    require(
        rows > 0 && columns > 0 && groups.size() > 0 && data.shape().get(1) % groups.size() == 0,
        "needs a positive size, and channels that divide into groups of %s, but has %d by %d and"
            + " data %s",
        groups,
        rows,
        columns,
        data.shape());
    return Shape.of(regions.get(0), data.shape().get(1) / groups.size(), rows, columns);
  }

  void forEachPixel(TensorType data, double[] regions, Visitor visitor) {
    Shape shape = data.shape();
    int channels = (int) (shape.get(1) / groups.size());
    int height = (int) shape.get(2);
    int width = (int) shape.get(3);
    boolean isSingle = data.dtype() != DType.FLOAT64;
    for (int region = 0; region < regions.length / 5; region++) {
      double[] edges = Arrays.copyOfRange(regions, 5 * region, 5 * region + 5);
      if (edges[0] >= shape.get(0)
          || !Arrays.stream(edges).allMatch(edge -> Float.isFinite((float) edge))) {
        throw new IndexOutOfBoundsException(
            "a region must be finite, in one of "
                + shape.get(0)
                + " images, but one is "
                + Arrays.toString(edges));
      }
      long image = (long) edges[0];
      for (int bin = 0; image >= 0 && bin < rows * columns; bin++) {
        Binning.Span down =
            binning.span(
                new Binning.Bin(edges[2], edges[4], bin / columns, rows, height, isSingle));
        Binning.Span across =
            binning.span(
                new Binning.Bin(edges[1], edges[3], bin % columns, columns, width, isSingle));
        long group =
            (bin / columns) * groups.get(0) / rows * groups.get(1)
                + (bin % columns) * groups.get(1) / columns;
        for (int channel = 0; channel < channels; channel++) {
          long plane = image * shape.get(1) + channel * groups.size() + group;
          int corner = (int) ((plane * height + down.first) * width + across.first);
          visitBin(
              (region * channels + channel) * rows * columns + bin,
              corner,
              width,
              down.weights,
              across.weights,
              visitor);
        }
      }
    }
  }

  private static void visitBin(
      int result, int corner, int width, double[] down, double[] across, Visitor visitor) {
    for (int y = 0; y < down.length; y++) {
      for (int x = 0; x < across.length; x++) {
        if (down[y] * across[x] != 0) {
          visitor.visit(result, corner + y * width + x, down[y] * across[x]);
        }
      }
    }
  }

  /** Returns the weighted mean of each bin. */
  public NDArray mean(NDArray data, NDArray regions) {
    return Ops.apply(new RegionMean(this, Handles.type(data), false), data, regions);
  }

  /** Returns the maximum of each bin, or 0 for one that is outside the image. */
  public NDArray max(NDArray data, NDArray regions) {
    NDArray winners =
        Ops.apply(new FirstMaximum(this), data.expandDims(0), regions.expandDims(0)).squeeze(0);
    return Take.along(0, Assembly.pad(data.flatten(), 0, 1, 0, 0), winners);
  }

  /** Gives one more than each maximum's row-major position in the data, or 0 if there is none. */
  private record FirstMaximum(RegionGrid grid) implements HostAlgorithm {
    @Override
    public List<TensorType> infer(List<TensorType> inputs) {
      Shape regions = inputs.get(1).shape();
      return List.of(
          new TensorType(
              DType.INT64,
              Shapes.join(
                  Shape.of(1),
                  grid.resultShape(
                      dataType(inputs.getFirst()), Shapes.part(regions, 1, regions.rank())))));
    }

    private static TensorType dataType(TensorType batched) {
      return batched.with(Shapes.part(batched.shape(), 1, batched.rank()));
    }

    @Override
    public void solve(Problem problem) {
      double[] data = problem.input(0);
      double[] winners = problem.output(0);
      grid.forEachPixel(
          dataType(problem.inputTypes().getFirst()),
          problem.input(1),
          (result, pixel, _) -> {
            if (winners[result] == 0 || data[pixel] > data[(int) winners[result] - 1]) {
              winners[result] = pixel + 1;
            }
          });
    }
  }
}
