"""From a drawing function to panels of SVG.

matplotlib cannot run in the page, and takes over 100 ms a frame. So a :class:`Recorder` stands in
for its ``Axes``, and notes what was drawn. Positions are written as shares of the panel, and the
browser does the layout, which lets one drawing fit any width. matplotlib itself draws whatever
is beyond the recorder.
"""
