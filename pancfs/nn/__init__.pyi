from .layers import FeatureSelection as FeatureSelection
