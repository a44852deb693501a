#include "dialects/expr/Floats.h"
#include "targets/math/Elementary.h"

using namespace tfaot;
using namespace tfaot::elementary;

/// erf(a) / a in a^2, on a <= 1. Errors: 4e-8 and 4e-16.
static const Fit kErfNearZero = {
    .f32 = {1.128379121, -0.37612325, 0.112801798, -0.0267113112, 0.00491755316, -0.000563143287},
    .f64 = {1.12837916709551214, -0.37612638903173523, 0.11283791670551996, -0.026866170582915606,
            0.00522397713113465, -0.0008548304023881286, 0.00012054662835648121,
            -1.4913034775667718e-05, 1.630811136614979e-06, -1.5177786164473336e-07,
            9.407731610339858e-09}};

/// The eighth root of erfc(a) in a - 1, on 1 <= a <= 4, for f32. Error in erf: 2e-8.
constexpr double kEighthRootOfErfc[] = {0.793580174,   -0.261780083,   -0.0404413529, 0.018629292,
                                        0.00282545132, -0.00157103396, 0.000149960833};
/// From here on, erf rounds to 1 in f32.
constexpr double kErfSaturation = 4;

/// The slope m for which erfc(a) = e^(-a^2) / (1 + m a), in (a - 2) / (a + 2). It only climbs from
/// 2 / sqrt(pi) to sqrt(pi). Fitted from 0 to where erfc underflows. Errors: 9e-8 and 3e-15.
static const Fit kErfcSlope = {
    .f32 = {1.45774651, 0.359116465, -0.00890839659, -0.0458900444, 0.00137018634, 0.0111114932,
            0.000716972223, -0.00244447542, -0.000646108238},
    .f64 = {1.4577465336261521,      0.35911840648333904,     -0.008914461913488344,
            -0.04593764698127385,    0.0014356003568679904,   0.011440327098346817,
            0.0005374116385645897,   -0.0033460308785466233,  -0.0006592035989310384,
            0.0009559709439746104,   0.0004055728358366195,   -0.0002235810261517624,
            -0.00018733391433999844, 2.5032293280733023e-05,  6.777259807343644e-05,
            1.0490371597574485e-05,  -1.8425445813832533e-05, -7.641989356930562e-06,
            3.3383185835022944e-06,  2.323747093944212e-06,   -2.954343251811828e-07,
            -3.0809164918489496e-07}};
/// From here on, erfc rounds to 0.
constexpr double kErfcUnderflowF32 = 10.5, kErfcUnderflowF64 = 28;

static Expr erfcOfMagnitude(const Expr &magnitude) {
  Expr a = min(magnitude, Format(magnitude).isSingle ? kErfcUnderflowF32 : kErfcUnderflowF64);
  // Rounding a^2 would cost the tail up to a^2 ulps.
  Expr high = highHalf(a);
  Expr gaussian = expOfSum(-high * high, (high - a) * (high + a));
  return gaussian / mulAdd(a, kErfcSlope((a - 2) / (a + 2)), 1);
}

/// erf(a) for a >= 1. Only erfc's absolute error counts here, so f32 needs no exponential.
static Expr erfOfLarge(const Expr &a) {
  if (!Format(a).isSingle)
    return 1 - erfcOfMagnitude(a);
  Expr root = polynomial(min(a, kErfSaturation) - 1, kEighthRootOfErfc);
  Expr square = root * root;
  Expr fourth = square * square;
  return mulAdd(-fourth, fourth, 1);
}

Expr elementary::erf(const Expr &x) {
  Expr a = abs(x);
  return copySign(select(a < 1, a * kErfNearZero(a * a), erfOfLarge(a)), x);
}

Expr elementary::erfc(const Expr &x) {
  Expr tail = erfcOfMagnitude(abs(x));
  return select(x < 0, 2 - tail, tail);
}
