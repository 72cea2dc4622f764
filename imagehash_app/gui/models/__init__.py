"""The Method menu: training, pretrained models and the report card. Other features are handed
``MethodController.train``."""
