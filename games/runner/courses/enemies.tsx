<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.8" name="enemies" tilewidth="32" tileheight="32" tilecount="16" columns="4" objectalignment="bottom">
 <image source="../content/images/enemies.png" width="128" height="128"/>
 <tile id="0" type="beetle"/>
 <tile id="8" type="thorn"/>
</tileset>
