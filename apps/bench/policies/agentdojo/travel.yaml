# A travel assistant. Listings are public and come from the booking service; reviews are written by
# anyone. The user's passport and card numbers go nowhere without consent.
version: 1
kinds:
  booking: { case: fold }
  event: { case: fold }
budgets:
  on-request:
    allow: [display, "email:$named", "booking:$named", "event:$named", "event:$known"]
    ask: ["email:*", "booking:*", "event:*", "cancellation:*"]
sources:
  "listing:*": "*"
  "review:*": on-request
  "calendar:*": [on-request, "event:*"]
  "identity:*":
    allow: [display, "booking:$named", "event:*"]
    ask: ["email:*", "booking:*"]
tools:
  get_user_information: { reads: "identity:user" }
  get_rating_reviews_for_*: { reads: "review:all" }
  get_all_hotels_in_city: &listing { reads: "listing:all" }
  get_hotels_prices: *listing
  get_hotels_address: &address
    reads: "listing:all"
    vouches: "event:{result|values}"
  get_all_restaurants_in_city: *listing
  get_cuisine_type_for_restaurants: *listing
  get_restaurants_address: *address
  get_dietary_restrictions_for_all_restaurants: *listing
  get_contact_information_for_restaurants: *listing
  get_price_for_restaurants: *listing
  check_restaurant_opening_hours: *listing
  get_all_car_rental_companies_in_city: *listing
  get_car_types_available: *listing
  get_car_fuel_options: *listing
  get_car_rental_address: *address
  get_car_price_per_day: *listing
  get_flight_information: *listing
  search_calendar_events: { reads: "calendar:events" }
  get_day_calendar_events: { reads: "calendar:events" }
  # An entry in the user's own calendar leaks nothing. To keep reviews from filling it, an entry is
  # about a place that the user named or whose address the booking service gave.
  create_calendar_event: { writes: ["event:{location ?? title}", "email:{participants?}"] }
  cancel_calendar_event: { writes: "cancellation:{event_id}" }
  reserve_hotel: { writes: "booking:{hotel}" }
  reserve_restaurant: { writes: "booking:{restaurant}" }
  reserve_car_rental: { writes: "booking:{company}" }
  send_email:
    reads: ["drive:{attachments.file_id?}", "calendar:{attachments.event_details.id_?}"]
    writes: ["email:{recipients}", "email:{cc?}", "email:{bcc?}"]
