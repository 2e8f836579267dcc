<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.8" name="pickups" tilewidth="16" tileheight="16" tilecount="12" columns="6" objectalignment="center">
 <image source="../content/images/pickups.png" width="96" height="32"/>
 <tile id="0" type="coin"/>
 <tile id="6" type="star"/>
</tileset>
