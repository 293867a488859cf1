/** Static INT8 quantisation of convolutional graphs, with ranges calibrated on sample inputs. */
@NullMarked
package io.millrace.engine.internal.pass.quantise;

import org.jspecify.annotations.NullMarked;
