/** What Gluon's packages share: checks of arguments and labels, and calls of MXNet's operators. */
@NullMarked
package dev.hadron.gluon.internal;

import org.jspecify.annotations.NullMarked;
