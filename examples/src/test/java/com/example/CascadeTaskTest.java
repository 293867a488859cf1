package com.example;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.Model;
import io.millrace.engine.task.Predictor;
import java.awt.Color;
import org.junit.jupiter.api.Test;

class CascadeTaskTest {
    /** The two models differ only in their class names, which show who answered. */
    @Test
    void asksTheSecondModelOnlyWhenTheFirstIsUnsure() throws Exception {
        CascadeTask task = new CascadeTask("src/test/resources/shades.onnx", 0.9);
        try (Predictor<BestClassTask.Best> cascade =
                Predictor.open(task, Model.read("src/test/resources/colours.onnx"))) {
            byte[] green = Pictures.plain(Color.GREEN);
            byte[] greyish = Pictures.plain(new Color(128, 128, 122));

            assertThat(cascade.predict(green).label()).isEqualTo("green");
            assertThat(cascade.predict(greyish).label()).isIn("scarlet", "emerald", "azure");
        }
    }
}
