"""Write `style` plugins in Python.

See `style_sdk.predicate`, `style_sdk.hook` and `style_sdk.codec`. Whatever a plugin prints goes to
its log. Import modules at the top of the file: once built, a plugin cannot load any more.
"""
