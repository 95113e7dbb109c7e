/** Running measures of a model's quality. */
@NullMarked
package dev.hadron.gluon.metric;

import org.jspecify.annotations.NullMarked;
