package dev.hadron.internal.jvm.tile;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.hadron.internal.ir.expr.Fn;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpecialFunctionsTest {
  /** The values are SciPy's. */
  @ParameterizedTest
  @CsvSource({
    "ERF, 0, 1e-10, 1.1283791670955126e-10",
    "ERF, 0, 0.5, 0.5204998778130465",
    "ERF, 0, -1.99, -0.995111413199617",
    "ERF, 0, 2.01, 0.9955248493552482",
    "ERF, 0, 4.5, 0.9999999998033839",
    "INVERSE_ERF, 0, 1e-09, 8.86226925452758e-10",
    "INVERSE_ERF, 0, 0.02, 0.01772639502667802",
    "INVERSE_ERF, 0, -0.5, -0.4769362762044699",
    "INVERSE_ERF, 0, 0.99, 1.8213863677184496",
    "INVERSE_ERF, 0, 0.999999999999, 5.042031898572696",
    "GAMMA, 0, 1e-05, 99999.42279422554",
    "GAMMA, 0, 0.5, 1.7724538509055159",
    "GAMMA, 0, -2.5, -0.9453087204829419",
    "GAMMA, 0, 14.9, 66744117447.59082",
    "GAMMA, 0, 170.5, 5.562092414559999e+305",
    "LOG_GAMMA, 0, 1e-08, 18.42068073818021",
    "LOG_GAMMA, 0, 3.5, 1.2009736023470743",
    "LOG_GAMMA, 0, -7.3, -7.779101629826853",
    "LOG_GAMMA, 0, 15.0, 25.191221182738683",
    "LOG_GAMMA, 0, 1000000000000.0, 26631021115915.65",
    "ASINH, 0, 1e-12, 1e-12",
    "ASINH, 0, -3.0, -1.8184464592320668",
    "ASINH, 0, 1e+200, 461.2101657793691",
    "ACOSH, 0, 1.0000001, 0.0004472135919037347",
    "ACOSH, 0, 5.0, 2.2924316695611777",
    "ACOSH, 0, 1e+200, 461.2101657793691",
    "ATANH, 0, 1e-12, 1e-12",
    "ATANH, 0, -0.999999, -7.254328619247669",
    "POLYGAMMA, 0, 0.1, -10.423754940411076",
    "POLYGAMMA, 0, 20.0, 2.970523992242149",
    "POLYGAMMA, 0, -3.3, 3.6203534605921264",
    "POLYGAMMA, 1, 0.1, 101.43329915079275",
    "POLYGAMMA, 1, 20.0, 0.051270822935203124",
    "POLYGAMMA, 1, -3.3, 14.817739525515929",
    "POLYGAMMA, 2, 0.1, -2001.8614573783439",
    "POLYGAMMA, 2, 20.0, -0.0026281224023146543",
    "POLYGAMMA, 2, -3.3, 68.7694454774852",
    "POLYGAMMA, 4, 0.1, -2400015.6072031953",
    "POLYGAMMA, 4, 20.0, -4.140597772639668e-05",
    "POLYGAMMA, 4, -3.3, 9738.733062132023"
  })
  void isAccurateToThirteenDigits(Fn fn, int order, double x, double expected) {
    double actual =
        fn == Fn.POLYGAMMA ? DoubleTile.apply(fn, order, x, 0) : DoubleTile.apply(fn, x, 0, 0);
    assertEquals(expected, actual, 1e-13 * Math.abs(expected));
  }

  @ParameterizedTest
  @CsvSource({
    "ERF, Infinity, 1",
    "ERF, -Infinity, -1",
    "ERF, NaN, NaN",
    "INVERSE_ERF, -1, -Infinity",
    "INVERSE_ERF, 1.5, NaN",
    "INVERSE_ERF, 0, 0",
    "GAMMA, 0, Infinity",
    "GAMMA, -2, NaN",
    "GAMMA, 6, 120",
    "GAMMA, 200, Infinity",
    "GAMMA, NaN, NaN",
    "LOG_GAMMA, 1, 0",
    "LOG_GAMMA, 2, 0",
    "LOG_GAMMA, -3, Infinity",
    "LOG_GAMMA, Infinity, Infinity",
    "ACOSH, 0.5, NaN",
    "ATANH, 1, Infinity",
    "ASINH, -Infinity, -Infinity"
  })
  void isExactAtTheSpecialValues(Fn fn, double x, double expected) {
    assertEquals(expected, DoubleTile.apply(fn, x, 0, 0));
  }
}
