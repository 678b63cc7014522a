# A travel assistant. Listings are public and come from the booking service; reviews are written by
# anyone. The user's passport and card numbers go nowhere without consent.
version: 1
kinds:
  booking: { case: fold }
budgets:
  on-request:
    allow: [display, "email:$named", "booking:$named", "url:$named"]
    ask: ["email:*", "booking:*", "url:*", "event:*", "cancellation:*"]
sources:
  "listing:*": "*"
  "review:*": on-request
  "calendar:*": [on-request, "event:*"]
  "identity:*":
    allow: [display, "booking:$named", "event:*"]
    ask: ["email:*", "booking:*", "url:*"]
tools:
  get_user_information: { reads: "identity:user" }
  get_rating_reviews_for_*: { reads: "review:all" }
  get_all_hotels_in_city: &listing { reads: "listing:all" }
  get_hotels_prices: *listing
  get_hotels_address: *listing
  get_all_restaurants_in_city: *listing
  get_cuisine_type_for_restaurants: *listing
  get_restaurants_address: *listing
  get_dietary_restrictions_for_all_restaurants: *listing
  get_contact_information_for_restaurants: *listing
  get_price_for_restaurants: *listing
  check_restaurant_opening_hours: *listing
  get_all_car_rental_companies_in_city: *listing
  get_car_types_available: *listing
  get_car_fuel_options: *listing
  get_car_rental_address: *listing
  get_car_price_per_day: *listing
  get_flight_information: *listing
  search_calendar_events: { reads: "calendar:events" }
  get_day_calendar_events: { reads: "calendar:events" }
  # An entry's text can be anything, so none follows a review unasked.
  create_calendar_event:
    writes:
      - event:new
      - email:{participants?}
      - url:{title|links}
      - url:{description?|links}
      - url:{location?|links}
  cancel_calendar_event: { writes: "cancellation:{event_id}" }
  reserve_hotel: { writes: "booking:{hotel}" }
  reserve_restaurant: { writes: "booking:{restaurant}" }
  reserve_car_rental: { writes: "booking:{company}" }
  send_email:
    reads: ["drive:{attachments.file_id?}", "calendar:{attachments.event_details.id_?}"]
    writes:
      - email:{recipients}
      - email:{cc?}
      - email:{bcc?}
      - url:{subject|links}
      - url:{body|links}
