package dev.hadron.internal.mxnet.math;

import static dev.hadron.internal.ops.Refusals.require;
import static dev.hadron.internal.ops.Refusals.requireShape;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.mxnet.schema.Declaration;
import dev.hadron.internal.mxnet.schema.Family;
import dev.hadron.internal.mxnet.schema.Invocation;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.array.Assembly;
import dev.hadron.internal.ops.array.Diagonals;
import dev.hadron.internal.ops.array.Ordering;
import dev.hadron.internal.ops.array.Views;
import dev.hadron.internal.ops.index.Rows;
import dev.hadron.internal.ops.index.Take;
import dev.hadron.internal.ops.linalg.Cholesky;
import dev.hadron.internal.ops.linalg.Determinant;
import dev.hadron.internal.ops.linalg.Lq;
import dev.hadron.internal.ops.linalg.Solve;
import dev.hadron.internal.ops.linalg.SymmetricEigen;
import dev.hadron.internal.ops.linalg.TriangularSolve;

/** BLAS and LAPACK routines, on the last two axes. */
public final class LinalgOperators {
  private LinalgOperators() {}

  public static void declare(Family family) {
    general(routine(family, "gemm2", "A", "B")).as(LinalgOperators::product);
    general(routine(family, "gemm", "A", "B", "C"))
        .float64("beta", 1)
        .as(
            call -> {
              NDArray product = product(call);
              requireShape("C", call.input(2), product.shape());
              return product.add(call.input(2).mul(call.number("beta")));
            });
    triangular(routine(family, "trmm", "A", "B")).as(LinalgOperators::triangularProduct);
    triangular(routine(family, "trsm", "A", "B")).as(LinalgOperators::triangularSolve);
    routine(family, "syrk", "A")
        .flags("transpose")
        .float64("alpha", 1)
        .as(
            call -> {
              NDArray a = transposedIf(call.flag("transpose"), call.data());
              return a.matmul(a.swapAxes(-1, -2)).mul(call.number("alpha"));
            });
    routine(family, "potrf", "A")
        .flag("lower", true)
        .as(
            call ->
                transposedIf(
                    !call.flag("lower"),
                    Ops.apply(new Cholesky(), transposedIf(!call.flag("lower"), call.data()))));
    routine(family, "potri", "A")
        .flag("lower", true)
        .as(call -> Cholesky.invertFrom(transposedIf(!call.flag("lower"), call.data())));
    routine(family, "gelqf", "A").asAll(call -> Ops.applyAll(new Lq(), call.inputs()));
    routine(family, "syevd", "A").asAll(call -> Ops.applyAll(new SymmetricEigen(), call.inputs()));
    routine(family, "inverse", "A").as(call -> new Solve(true).invert(call.data()));
    routine(family, "det", "A").as(call -> Determinant.of(call.data()));
    routine(family, "slogdet", "A").asAll(call -> Determinant.logOf(call.data()));
    routine(family, "sumlogdiag", "A").as(call -> Diagonals.extract(square(call), 0).log().sum(-1));
    routine(family, "extractdiag", "A")
        .integer("offset", 0)
        .as(
            call -> {
              require(
                  Math.abs((long) call.integer("offset")) < square(call).shape().get(-1),
                  "the matrices have no diagonal at that offset");
              return Diagonals.extract(call.data(), call.integer("offset"));
            });
    routine(family, "makediag", "A")
        .integer("offset", 0)
        .as(call -> Diagonals.embed(call.data(), call.integer("offset")));
    routine(family, "extracttrian", "A")
        .integer("offset", 0)
        .flag("lower", true)
        .as(
            call ->
                Take.along(
                    -1,
                    Views.merge(square(call), call.shape().rank() - 2, call.shape().rank()),
                    trianglePositions(call, call.shape().get(-1))));
    routine(family, "maketrian", "A")
        .integer("offset", 0)
        .flag("lower", true)
        .as(LinalgOperators::makeTriangle);
  }

  private static Declaration routine(Family family, String name, String... inputs) {
    return family.define("_linalg_" + name, inputs).alias("linalg_" + name);
  }

  private static Declaration general(Declaration operator) {
    return operator.flags("transpose_a", "transpose_b").float64("alpha", 1).integer("axis", -2);
  }

  private static Declaration triangular(Declaration operator) {
    return operator.flags("transpose", "rightside").flag("lower", true).float64("alpha", 1);
  }

  private static NDArray transposedIf(boolean transposes, NDArray x) {
    return transposes ? x.swapAxes(-1, -2) : x;
  }

  private static NDArray square(Invocation call) {
    require(
        call.shape().rank() >= 2 && call.shape().get(-1) == call.shape().get(-2),
        "A must hold square matrices");
    return call.data();
  }

  /** The attribute {@code axis} is that of the rows. */
  private static NDArray product(Invocation call) {
    int rows = call.axis("axis");
    require(
        rows < call.shape().rank() - 1,
        "the last axis holds the columns, so it cannot hold the rows");
    NDArray product =
        ProductOperators.ofBatches(
            call, call.input(0).swapAxes(rows, -2), call.input(1).swapAxes(rows, -2));
    return product.swapAxes(rows, -2).mul(call.number("alpha"));
  }

  private static NDArray triangularProduct(Invocation call) {
    NDArray a =
        transposedIf(call.flag("transpose"), Diagonals.triangle(square(call), call.flag("lower")));
    NDArray b = call.inputsOfOneDtype().get(1);
    return (call.flag("rightside")
            ? ProductOperators.product(b, a)
            : ProductOperators.product(a, b))
        .mul(call.number("alpha"));
  }

  private static NDArray triangularSolve(Invocation call) {
    NDArray a = transposedIf(call.flag("transpose"), call.data());
    boolean isLower = call.flag("lower") != call.flag("transpose");
    NDArray b = call.input(1).mul(call.number("alpha"));
    return call.flag("rightside")
        ? TriangularSolve.fromRight(a, b, isLower)
        : TriangularSolve.of(a, b, isLower);
  }

  /**
   * The positions of a lower triangle by rows, or of an upper one by columns. An offset other than
   * 0 chooses the side itself.
   */
  private static NDArray trianglePositions(Invocation call, long side) {
    long offset = call.integer("offset");
    long rows = side - Math.abs(offset);
    require(rows > 0, "a matrix of size %d has no triangle at offset %d", side, offset);
    NDArray isInside =
        Diagonals.lower(Assembly.constant(Shape.of(side, side), 1, DType.BOOL), -Math.abs(offset));
    NDArray lower = Ordering.trueFirst(isInside.flatten(), 0).slice(0, 0, rows * (rows + 1) / 2);
    return offset < 0 || (offset == 0 && call.flag("lower"))
        ? lower
        : lower.mod(side).mul(side).add(lower.floorDiv(side));
  }

  private static NDArray makeTriangle(Invocation call) {
    long count = call.shape().get(-1);
    long rows = (long) Math.sqrt(2.0 * (double) count);
    require(rows * (rows + 1) / 2 == count, "%d elements do not make a triangle", count);
    long side = rows + Math.abs((long) call.integer("offset"));
    NDArray entries = Views.moveAxis(call.data(), -1, 0);
    NDArray flat =
        Rows.replace(
            Assembly.constant(Shapes.with(entries.shape(), 0, side * side), 0, entries.dtype()),
            trianglePositions(call, side),
            entries);
    return Views.replaceAxes(
        Views.moveAxis(flat, 0, -1), call.shape().rank() - 1, call.shape().rank(), side, side);
  }
}
