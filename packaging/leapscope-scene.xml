<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-leapscope-scene">
    <comment>Leapscope scene</comment>
    <sub-class-of type="application/json"/>
    <icon name="leapscope"/>
    <glob pattern="*.leapscope"/>
  </mime-type>
</mime-info>
