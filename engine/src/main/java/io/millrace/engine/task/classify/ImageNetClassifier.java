package io.millrace.engine.task.classify;

import io.millrace.engine.Model;
import io.millrace.engine.image.ChannelOrder;
import io.millrace.engine.image.Fit;
import io.millrace.engine.image.Interpolation;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.internal.task.CentreCrop;

/** torchvision's usual evaluation transform. Nothing in a model shows it, so it has to be named. */
final class ImageNetClassifier implements ClassifierFamily {
    /** 224 pixels out of 256. */
    static final double CROP_SHARE = 0.875;

    @Override
    public String name() {
        return "imagenet";
    }

    @Override
    public boolean isShownBy(Model model) {
        return false;
    }

    @Override
    public Preprocessing preprocessing(Model model) {
        return Preprocessing.of(224, 224, Fit.CROP, ChannelOrder.RGB)
                .withInterpolation(Interpolation.ANTIALIASED_BILINEAR)
                .withImageNetStatistics();
    }

    @Override
    public CentreCrop crop(Model model) {
        return CentreCrop.torchvision(CROP_SHARE);
    }
}
