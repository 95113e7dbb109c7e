package dev.hadron.ops;

import static java.util.Objects.requireNonNull;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.internal.ir.Op;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.Routine;
import dev.hadron.internal.ops.array.Diagonals;
import dev.hadron.internal.ops.linalg.Cholesky;
import dev.hadron.internal.ops.linalg.Determinant;
import dev.hadron.internal.ops.linalg.Lq;
import dev.hadron.internal.ops.linalg.Solve;
import dev.hadron.internal.ops.linalg.SymmetricEigen;
import dev.hadron.internal.ops.linalg.TriangularSolve;
import java.util.List;

/**
 * Linear algebra on the matrices in the last two axes; leading axes are a batch. All of it is
 * differentiable. Factorizations take floating-point arrays and are computed in float64, on one
 * thread for each matrix.
 */
public final class Linalg {
  /** Which part of a matrix is read. */
  public enum Triangle {
    /** The diagonal and what is below it. */
    LOWER,
    /** The diagonal and what is above it. */
    UPPER
  }

  /** Q, with orthonormal columns, and the upper triangular R. */
  public record Qr(NDArray q, NDArray r) {}

  /**
   * Ascending eigenvalues, and the eigenvectors as columns, each with its largest entry positive.
   */
  public record Eigen(NDArray values, NDArray vectors) {}

  /** A determinant's sign, and the logarithm of its magnitude. */
  public record LogDeterminant(NDArray sign, NDArray log) {}

  private Linalg() {}

  /** Returns the identity matrix. */
  public static NDArray eye(long size, DType dtype) {
    return Routine.apply(
        "eye", List.of(size, dtype), List.of(), _ -> Diagonals.eye(size, size, 0, dtype));
  }

  /** Returns a diagonal of each matrix. A positive offset is above the main one. */
  public static NDArray diagonal(NDArray a, int offset) {
    return Routine.apply("diagonal", List.of(offset), a, x -> Diagonals.extract(x, offset));
  }

  /** Returns square matrices with the last axis on a diagonal, and zeros elsewhere. */
  public static NDArray fromDiagonal(NDArray diagonal, int offset) {
    return Routine.apply(
        "fromDiagonal", List.of(offset), diagonal, x -> Diagonals.embed(x, offset));
  }

  /** Returns the sum of each main diagonal. */
  public static NDArray trace(NDArray a) {
    return Routine.apply("trace", List.of(), a, x -> Diagonals.extract(x, 0).sum(-1));
  }

  /** Returns a copy with zeros above a diagonal. */
  public static NDArray tril(NDArray a, int offset) {
    return Routine.apply("tril", List.of(offset), a, x -> Diagonals.lower(x, offset));
  }

  /** Returns a copy with zeros below a diagonal. */
  public static NDArray triu(NDArray a, int offset) {
    return Routine.apply("triu", List.of(offset), a, x -> Diagonals.upper(x, offset));
  }

  /**
   * Solves {@code a x = b}, for (..., N, N) and either (..., N, K) or a vector. Leading axes
   * broadcast. A singular matrix fails the result.
   */
  public static NDArray solve(NDArray a, NDArray b) {
    return solving("solve", new Solve(true), a, b);
  }

  /**
   * As {@link #solve}, for one triangle of {@code a}. A zero on the diagonal gives infinities or
   * NaN.
   */
  public static NDArray solveTriangular(NDArray a, NDArray b, Triangle triangle) {
    return solving(
        "solveTriangular",
        new TriangularSolve(requireNonNull(triangle, "triangle") == Triangle.LOWER),
        a,
        b);
  }

  private static NDArray solving(String name, Op solver, NDArray a, NDArray b) {
    return Routine.apply(
        name,
        List.of(solver),
        List.of(a, b),
        in -> Solve.broadcasting(solver, in.get(0), in.get(1)));
  }

  /** Returns the inverse. A singular matrix fails the result. */
  public static NDArray inverse(NDArray a) {
    return Routine.apply("inverse", List.of(), a, new Solve(true)::invert);
  }

  /** Returns the determinant. That of a singular matrix has a gradient of zero, as in MXNet. */
  public static NDArray det(NDArray a) {
    return Routine.apply("det", List.of(), a, Determinant::of);
  }

  /** Returns the determinant in a form that cannot overflow. */
  public static LogDeterminant slogdet(NDArray a) {
    List<NDArray> parts =
        Routine.applyAll("slogdet", List.of(), List.of(a), x -> Determinant.logOf(x.getFirst()));
    return new LogDeterminant(parts.get(0), parts.get(1));
  }

  /**
   * Returns the lower triangular L for which {@code L L'} is a symmetric matrix, of which it reads
   * the lower triangle. One that is not positive definite fails the result.
   */
  public static NDArray cholesky(NDArray a) {
    return Ops.apply(new Cholesky(), a);
  }

  /** Returns the reduced QR factorization, with NumPy's signs. */
  public static Qr qr(NDArray a) {
    List<NDArray> factors = Routine.applyAll("qr", List.of(), List.of(a), x -> Lq.qr(x.getFirst()));
    return new Qr(factors.get(0), factors.get(1));
  }

  /**
   * Returns the eigenvalues and eigenvectors of a symmetric matrix, of which it reads the lower
   * triangle.
   */
  public static Eigen eigh(NDArray a) {
    List<NDArray> parts = Ops.applyAll(new SymmetricEigen(), List.of(a));
    try (NDArray rows = parts.get(0)) {
      return new Eigen(parts.get(1), rows.swapAxes(-1, -2));
    }
  }
}
